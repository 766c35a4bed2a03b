"""Platform adapters: from the table of an export to rows of posts in one schema."""
