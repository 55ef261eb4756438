"""What a line says, by rule: words, sentences, markup, values, periods and chat turns. No model, and no user's file."""
