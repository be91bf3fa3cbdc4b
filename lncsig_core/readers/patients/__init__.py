"""Which patient a sample belongs to, and which sample stands for a patient."""
