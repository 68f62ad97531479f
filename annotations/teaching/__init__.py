"""What a taught model learns from: people's answers, and an entailment model's hints."""
