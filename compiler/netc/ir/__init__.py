"""The compiled network: the records that the compiler writes and the runtime reads."""
