"""Everything that writes memory. Reaches outside through small protocols."""
