"""Tables of words and images, in the forms that spreadsheets and data sets give them."""
