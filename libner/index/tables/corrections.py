"""What curators have corrected."""
