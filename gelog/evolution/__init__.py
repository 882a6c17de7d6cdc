"""Selection, stopping, and the generation loop."""
