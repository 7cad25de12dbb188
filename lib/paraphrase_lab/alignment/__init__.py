"""Word alignment: Model 1, the HMM, Models 3 and 4, and phrase pairs."""
