"""Takes one URL through the stages: validate, cache, fetch, extract, moderate."""
