"""The workspace's models: where they lie, and how they are made and evaluated."""
