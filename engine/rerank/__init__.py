"""Methods that join image scores with other signals: word vectors, spelling, other indexes."""
