"""Files on the owner's computer: diaries to import, personas and vaults."""
