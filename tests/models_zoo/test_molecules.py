import numpy as np
import pandas as pd
import pytest
from rdkit import Chem
from rdkit.Chem import rdMolDescriptors
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

from models_zoo import DataError
from models_zoo.datasets import DataOptions, chemistry, descriptors, identity, report
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, TRAIN, VALID
from models_zoo.errors import NeedsInput
from tests.samples import molecule_table, write_tables

TABLE = molecule_table()


@pytest.fixture
def read(tmp_path):
    def read(table=TABLE, target=("basic",), **options):
        table.to_csv(tmp_path / "m.csv", index=False)
        return read_dataset(tmp_path / "m.csv", DataOptions(target=list(target), **options))

    return read


def parts_by(dataset, keys):
    return pd.Series(dataset.split).groupby(np.asarray(keys)).nunique()


def test_invalid_smiles_are_listed_with_row_and_reason(read):
    table = TABLE.copy()
    table.loc[[1, 2, 3, 4], "smiles"] = ["C1CC", "CN(C)(C)(C)C", "", "CC O"]
    dataset = read(table)
    found = report(dataset)
    assert (found["skipped"], found["examples"], found["graphs"]) == (4, 221, 221)
    assert [(each["row"], each["id"]) for each in found["skipped_rows"]][:2] == [
        (3, "m1"),
        (4, "m2"),
    ]
    assert "valence" in found["skipped_rows"][1]["reason"]
    assert (dataset.split[1:5] == -1).all()


def test_features_do_not_depend_on_how_a_molecule_is_written():
    def essence(smiles):
        graphs = chemistry.read([smiles], chemistry.from_smiles).graphs
        arcs = graphs.links.attributes.categories
        return sorted(graphs.nodes.categories.tolist()), sorted(arcs.tolist())

    assert essence("N[C@@H](C)/C=C/c1ccccc1") == essence("C1=CC=CC=C1\\C=C\\[C@H](C)N")
    assert essence("N[C@@H](C)O") != essence("N[C@H](C)O")
    assert essence("C/C=C/C") != essence("C/C=C\\C")


@pytest.mark.parametrize("split", ["random", "scaffold", "group:batch", "time:year"])
def test_a_molecule_listed_twice_is_reported_and_never_parted(read, split):
    twins = TABLE[::9].assign(basic="no", year=2030)
    twins["smiles"] = [
        Chem.MolToSmiles(Chem.MolFromSmiles(s), rootedAtAtom=2) for s in twins.smiles
    ]
    table = pd.concat([TABLE, twins])
    dataset = read(table, split=split)
    assert parts_by(dataset, list(map(Chem.CanonSmiles, table["smiles"]))).max() == 1
    assert sum(group["conflict"] for group in report(dataset)["duplicate_groups"]) == len(twins)


def test_scaffolds_are_rdkits(shared):
    smiles = [
        s for s in pd.read_csv(shared / "molecules/bbbp.csv").smiles if chemistry.is_smiles(s)
    ]
    ours = pd.Series(identity.scaffolds(chemistry.read(smiles, chemistry.from_smiles).graphs))
    theirs = np.array(list(map(MurckoScaffoldSmiles, smiles)))
    assert ours.groupby(theirs).nunique().max() == 1
    assert ours.nunique() > 0.99 * len(set(theirs))


def test_the_default_split_keeps_scaffolds_together(read):
    dataset = read()
    assert parts_by(dataset, list(map(MurckoScaffoldSmiles, TABLE["smiles"]))).max() == 1
    assert len(dataset.part(TRAIN)) == pytest.approx(180, abs=6)


def test_a_group_split_gives_each_part_whole_groups(read):
    dataset = read(split="group:Batch")
    assert parts_by(dataset, TABLE["batch"]).max() == 1
    assert set(dataset.split) == {TRAIN, VALID, TEST}


@pytest.mark.parametrize("layout", ["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d %b %Y"])
def test_a_time_split_tests_on_the_latest(read, layout):
    days = pd.Series(pd.date_range("2020-01-01", periods=len(TABLE))[::-1])
    dataset = read(TABLE.assign(day=days.dt.strftime(layout)), split="time:day")
    assert (np.diff(dataset.split) <= 0).all()
    assert len(dataset.part(TEST)) == pytest.approx(22.5, abs=1)


def test_dates_that_can_be_read_two_ways_are_refused(read):
    days = [f"0{1 + n % 9}/0{1 + n % 7}/2020" for n in range(len(TABLE))]
    with pytest.raises(DataError, match="day or the month first"):
        read(TABLE.assign(day=days), split="time:day")


def test_a_split_with_one_class_to_validate_is_refused(read):
    table = TABLE.sort_values("basic").assign(year=range(len(TABLE)))
    with pytest.raises(DataError, match=r"validation part.*one class.*'random'"):
        read(table, split="time:year")


def test_files_for_each_part_are_the_data_sets_own_split(tmp_path):
    path = write_tables(tmp_path / "m.zip", train=TABLE[:180], test=TABLE[180:])
    dataset = read_dataset(path, DataOptions(target=["basic"], split="given"))
    assert dataset.ids[dataset.part(TEST)].tolist() == TABLE["mol_id"][180:].tolist()
    assert len(dataset.part(VALID)) == 20


def test_sdf_gives_the_molecules_of_the_table(read, tmp_path):
    with Chem.SDWriter(str(path := tmp_path / "m.sdf")) as writer:
        for row in TABLE.itertuples():
            molecule = Chem.AddHs(Chem.MolFromSmiles(row.smiles))
            molecule.SetProp("_Name", row.mol_id)
            molecule.SetProp("basic", row.basic)
            writer.write(molecule)
    path.write_text(path.read_text() + "broken\n\n\nnonsense\nM  END\n> <basic>\nno\n\n$$$$\n")
    found, expected = read_dataset(path), read()
    assert found.ids.tolist() == [*expected.ids, "broken"]
    assert (found.inputs.nodes.categories[:, :7] == expected.inputs.nodes.categories[:, :7]).all()
    assert (found.targets.values[:-1] == expected.targets.values).all()
    assert report(found)["skipped_rows"][0]["id"] == "broken"


def test_two_columns_of_molecules_are_asked_about(read):
    table = TABLE.rename(columns={"smiles": "solute"}).assign(solvent="CCOCC")
    with pytest.raises(NeedsInput, match="'solute', 'solvent'"):
        read(table)
    assert report(read(table, smiles="solute"))["nodes"] == report(read())["nodes"]


def test_bace_uses_pic50_only_if_chosen_and_then_flags_it(shared):
    path = shared / "molecules/bace.csv.gz"
    with pytest.raises(NeedsInput, match="'Class'"):
        read_dataset(path)
    assert not read_dataset(path, DataOptions(target=["Class"])).schema.features
    chosen = read_dataset(path, DataOptions(target=["Class"], feature=["pIC50", "MW"]))
    assert [leak["column"] for leak in report(chosen)["leaks"]] == ["pIC50"]


def test_tox21s_blanks_stay_blank(shared):
    table = pd.read_csv(path := shared / "molecules/tox21.csv")
    dataset = read_dataset(path, DataOptions(target=list(table)[:12]))
    read = dataset.targets.labelled
    assert (read.sum(), report(dataset)["skipped"]) == (7823, 8)
    np.testing.assert_array_equal(dataset.targets.values[read], table.iloc[read, :12])


def test_logp_and_refractivity_are_rdkits_though_it_is_asked_about_few_molecules(shared):
    odd = ["[2H]OC(C)=O", "[2H]OCC", "[NH3]->[Pt]<-[NH3]", "N[Pt]N", "[H+]", "no molecule", "O"]
    odd += ["CN=[N+]=[N-]", "CN=[N+]=[NH2+]"]
    texts = [*pd.read_csv(shared / "molecules/hiv.csv")["smiles"][::20], *odd]
    molecules = [Chem.MolFromSmiles(text) or Chem.Mol() for text in texts]
    expected = np.array(list(map(rdMolDescriptors.CalcCrippenDescriptors, molecules)))
    found = chemistry.read(texts, chemistry.from_smiles).graphs.descriptors.numbers[:, :2]
    assert np.sinh(found) * descriptors.UNITS[:2] == pytest.approx(expected, abs=1e-3)
