"""Molecules as graphs of heavy atoms, through RDKit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from joblib import Parallel, cpu_count, delayed, parallel_config
from rdkit import Chem, rdBase

from models_zoo.datasets import descriptors, progress
from models_zoo.datasets.graphs import Attributes, Graphs, Links

MAX_ATOMS = 2000
MAX_SMILES = 10 * MAX_ATOMS
CHUNK = 500
CHUNKS_PER_PROCESS = 5
"""Fewer would not repay the start of a process."""

# Models are trained on these columns, in this order: changing them needs a new model format.
ATOM_FEATURES = (
    Chem.Atom.GetAtomicNum,
    Chem.Atom.GetDegree,
    Chem.Atom.GetFormalCharge,
    Chem.Atom.GetTotalNumHs,
    Chem.Atom.GetHybridization,
    Chem.Atom.GetIsAromatic,
    Chem.Atom.IsInRing,
)
BOND_FEATURES = (Chem.Bond.GetBondTypeAsDouble, Chem.Bond.GetIsConjugated, Chem.Bond.IsInRing)
BOND_ENDS = (Chem.Bond.GetBeginAtomIdx, Chem.Bond.GetEndAtomIdx)

_SMILES_ONLY: Any = Chem.SmilesParserParams()
_SMILES_ONLY.parseName = False  # or "CC O" would be ethane, named O


class Invalid(ValueError):
    pass


@dataclass(frozen=True)
class Molecules:
    graphs: Graphs
    smiles: list[str]
    """Canonical; empty where there is an error."""
    errors: dict[int, str]


def from_smiles(text: str) -> Chem.Mol:
    if not text:
        raise Invalid("There is no SMILES.")
    if len(text) > MAX_SMILES:
        raise Invalid(f"The SMILES is longer than {MAX_SMILES:,} characters.")
    if not text.isascii() or not text.isprintable():  # RDKit would drop them from either end
        raise Invalid("Invalid SMILES: it holds characters that no SMILES has.")
    molecule = Chem.MolFromSmiles(text, _SMILES_ONLY)
    return molecule or _refuse("SMILES", Chem.MolFromSmiles(text, sanitize=False))


def from_block(text: str) -> Chem.Mol:
    molecule = Chem.MolFromMolBlock(text, strictParsing=False)
    return molecule or _refuse("record", Chem.MolFromMolBlock(text, sanitize=False))


def is_smiles(text: str) -> bool:
    with rdBase.BlockLogs():
        try:
            return from_smiles(text).GetNumAtoms() > 0
        except Invalid:
            return False


def read(texts: Sequence[str], parse: Callable[[str], Chem.Mol]) -> Molecules:
    """A molecule that cannot be read stands as a graph without nodes."""
    firsts = range(0, len(texts), CHUNK)
    processes = max(1, min(cpu_count(), len(firsts) // CHUNKS_PER_PROCESS))
    with parallel_config("loky", idle_worker_timeout=2):
        work = (delayed(_chunk)(texts[first : first + CHUNK], parse) for first in firsts)
        done = Parallel(processes, return_as="generator")(work)
        chunks = list(progress.tracked(done, len(firsts), "Reading molecules"))
    atoms, bonds, sizes, described, smiles, errors = map(np.concatenate, zip(*chunks, strict=True))
    starts = np.append(0, sizes[:, 0].cumsum())
    sources, targets = bonds[:, :2].T + np.repeat(starts[:-1], sizes[:, 1])
    edges = Attributes.of("edge", len(bonds), categories=bonds[:, 2:])
    nodes = Attributes.of("node", len(atoms), categories=atoms)
    graphs = Graphs("graph", starts, nodes, Links.between(len(atoms), sources, targets, edges))
    with rdBase.BlockLogs():
        crippen = descriptors.crippen(graphs, smiles.tolist(), lambda number: parse(texts[number]))
    wholes = Attributes.of("molecule", len(texts), descriptors.scaled(crippen, described))
    graphs = replace(graphs, descriptors=wholes)
    return Molecules(graphs, smiles.tolist(), {n: cause for n, cause in enumerate(errors) if cause})


def _refuse(what: str, unchecked: Chem.Mol | None) -> Chem.Mol:
    problems = Chem.DetectChemistryProblems(unchecked) if unchecked else ()
    cause = " ".join(problems[0].Message().split()) if problems else "its syntax is wrong"
    raise Invalid(f"Invalid {what}: {cause.rstrip('.')}.")


def _chunk(texts: Sequence[str], parse: Callable[[str], Chem.Mol]) -> tuple[np.ndarray, ...]:
    """Each feature is fetched for all atoms at once, as the calls into RDKit are what costs."""
    atoms: list[Chem.Atom] = []
    bonds: list[Chem.Bond] = []
    handedness: list[int] = []
    geometry: list[int] = []
    sizes = np.zeros((len(texts), 2), np.int64)
    described = np.zeros((len(texts), len(descriptors.QUICK)))
    smiles, errors = np.full((2, len(texts)), "", object)
    for number, text in enumerate(texts):
        try:
            with rdBase.BlockLogs():
                molecule = parse(text)
            if not 0 < molecule.GetNumAtoms() <= MAX_ATOMS:
                raise Invalid(f"A molecule must have from 1 to {MAX_ATOMS:,} atoms.")
        except Invalid as error:
            errors[number] = str(error)
            continue
        own_atoms = list(map(molecule.GetAtomWithIdx, range(molecule.GetNumAtoms())))
        own_bonds = list(map(molecule.GetBondWithIdx, range(molecule.GetNumBonds())))
        atoms += own_atoms
        bonds += own_bonds
        sizes[number] = len(own_atoms), len(own_bonds)
        described[number] = [of(molecule) for of in descriptors.QUICK]
        smiles[number] = canonical = Chem.MolToSmiles(molecule)
        handedness += map(_handedness, own_atoms) if "@" in canonical else [0] * len(own_atoms)
        has_geometry = "/" in canonical or "\\" in canonical
        geometry += map(Chem.Bond.GetStereo, own_bonds) if has_geometry else [0] * len(own_bonds)
    atom_columns = [np.fromiter(map(get, atoms), float) for get in ATOM_FEATURES]
    bond_columns = [np.fromiter(map(get, bonds), float) for get in BOND_ENDS + BOND_FEATURES]
    bond_columns[2] *= 2  # an aromatic bond's order is 1.5
    tables = (
        np.column_stack([*atom_columns, handedness]),
        np.column_stack([*bond_columns, geometry]),
    )
    return *(table.astype(np.int16) for table in tables), sizes, described, smiles, errors


def _handedness(atom: Chem.Atom) -> int:
    """R or S. RDKit's chiral tag would depend on how the SMILES was written."""
    return ord(atom.GetProp("_CIPCode")[0]) if atom.HasProp("_CIPCode") else 0
