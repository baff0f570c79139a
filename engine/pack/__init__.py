"""The pack: a language's vectors in word order, memory-mapped. It is a cache of Qdrant."""
