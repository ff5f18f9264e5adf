"""Character Cards (V1 to V3, as JSON, PNG or CHARX), turned into personas."""
