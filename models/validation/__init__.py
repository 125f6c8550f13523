"""Which reports of a disease to believe, after Patching et al. (2015), and which to show to a person."""
