"""`annotate`: having a language model or the owner say which entries still hold, and when each matters."""
