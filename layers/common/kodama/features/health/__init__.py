"""Problems that only the owner can put right."""
