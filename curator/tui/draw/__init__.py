"""From values to rows of text. Styles are named by their role; the theme gives the colours."""
