"""`thoughtlog ui`: every view of a store, live, and the forms by which a person changes it."""
