"""The store: projects, documents, annotations, jobs and their results. Not a public interface."""
