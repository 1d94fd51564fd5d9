"""The IRIs that reading and writing agree on."""

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
XSD = "http://www.w3.org/2001/XMLSchema#"
PROV = "http://www.w3.org/ns/prov#"
RESERVED = (RDF, RDFS, OWL, XSD)
"""OWL 2 DL allows no class or property of one's own in these."""

ROLLER = "urn:roller:annotations:"
DATATYPE_HINT = ROLLER + "datatype"
"""On a property: "price" or "date", which OWL 2 has no datatype for."""
LAYOUT = ROLLER + "layout"
"""On an ontology that Roller wrote: the slots' order and nesting, as JSON."""
