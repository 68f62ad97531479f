"""What reviewers are shown: agreement as tables, and passages to judge."""
