"""OWL individuals in RDF/XML."""

from functools import partial

from learner.dataset.export.individuals import write_individuals

write = partial(write_individuals, "rdfxml")
