"""A few quantities of a whole molecule. Changing them needs a new model format."""

import re
from collections.abc import Callable, Sequence

import numpy as np
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors as rd

from models_zoo.datasets.graphs import Graphs
from models_zoo.datasets.hashing import Hashes, mixed, refined

QUICK = (
    rd.CalcExactMolWt,
    rd.CalcTPSA,
    rd.CalcLabuteASA,
    rd.CalcNumHeavyAtoms,
    rd.CalcNumLipinskiHBD,
    rd.CalcNumLipinskiHBA,
    rd.CalcNumRings,
    rd.CalcNumAromaticRings,
    rd.CalcFractionCSP3,
    rd.CalcHallKierAlpha,
)
"""They follow Crippen's logP and refractivity."""
UNITS = np.array([8, 100, 400, 100, 150, 30, 4, 8, 5, 4, 1, 4])
OXYGEN = 8
UNUSUAL = re.compile(r"->|<-|[~$]|\[\d*H[\]+:-]")
"""Bonds that a graph does not tell from others, and hydrogens that are atoms of it."""


def scaled(crippen: np.ndarray, quick: np.ndarray) -> np.ndarray:
    """So that a huge molecule stays within reach of the usual ones."""
    return np.arcsinh(np.nan_to_num(np.hstack([crippen, quick])) / UNITS)


def crippen(
    graphs: Graphs, smiles: Sequence[str], molecule: Callable[[int], Chem.Mol]
) -> np.ndarray:
    """Each molecule's logP and refractivity, which are sums over its atoms.

    RDKit would take as long for them as for all else in reading. But an atom's share follows from
    its surroundings, so it is asked about one atom of each kind.
    """
    owners = np.repeat(np.arange(len(smiles)), np.diff(graphs.starts))
    is_unusual = np.array([bool(UNUSUAL.search(text)) for text in smiles], bool)[owners]
    surroundings = np.where(is_unusual, mixed(np.arange(len(owners))), _surroundings(graphs))
    _, firsts, kinds = np.unique(surroundings, return_index=True, return_inverse=True)
    hydrogens, shares = graphs.nodes.categories[:, 3], np.zeros((len(owners), 2))
    for number in np.unique(owners[firsts]).tolist():
        atoms = np.arange(*graphs.starts[number : number + 2])
        bearers = np.append(atoms, atoms.repeat(hydrogens[atoms]))  # the order that AddHs gives
        np.add.at(shares, bearers, rd._CalcCrippenContribs(Chem.AddHs(molecule(number))))
    sums = [np.bincount(owners, each, len(smiles)) for each in shares[firsts][kinds].T]
    return np.column_stack(sums)


def _surroundings(graphs: Graphs) -> Hashes:
    """Crippen's types look at an atom's neighbours and, from an oxygen, at theirs."""
    element, _, charge, hydrogens, _, aromatic = graphs.nodes.categories[:, :6].T.astype(np.int64)
    bonds, links = mixed(graphs.links.attributes.categories[:, 0]), graphs.links
    atoms = mixed(256 * charge + 2 * element + aromatic)
    near = mixed(refined(atoms, bonds, links) + hydrogens.astype(np.uint64))
    return np.where(element == OXYGEN, refined(near, bonds, links), near)
