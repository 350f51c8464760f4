// Starts the self-contained file. A link that ends in #n4 opens that step.
new View(one(document, ".view", HTMLElement), { address: new Address(0) }).stage.focus(QUIETLY);
