import json
from io import BytesIO
from zipfile import ZipFile

import numpy as np
import onnxruntime
import pytest
import timm
import torch
from PIL import Image
from safetensors.torch import save_file

import models_zoo
from models_zoo import DataError
from models_zoo.augmentation import augmented
from models_zoo.blueprints import ImageBlueprint
from models_zoo.datasets import report, store
from models_zoo.datasets.reading import read_dataset
from models_zoo.datasets.splits import TEST, VALID
from models_zoo.errors import TrainingError
from models_zoo.run import Run
from models_zoo.spaces import space_for
from models_zoo.training import Trainer
from search.course import Course
from tests.models_zoo.delivered import delivered
from tests.samples import image_files, picture, write_zip


@pytest.fixture
def read(tmp_path):
    return lambda files: read_dataset(write_zip(tmp_path / "i.zip", files))


@pytest.fixture(scope="module")
def backbone(tmp_path_factory):
    """A user's folder, laid out as timm's models are on the hub."""
    folder = tmp_path_factory.mktemp("backbone")
    torch.manual_seed(0)
    save_file(timm.create_model("test_resnet").state_dict(), folder / "model.safetensors")
    (folder / "config.json").write_text(json.dumps({"architecture": "test_resnet"}))
    return str(folder)


def saved(image, form="PNG", **options):
    image.save(stream := BytesIO(), form, **options)
    return stream.getvalue()


def test_photos_are_read_upright_as_rgb(read):
    wide = Image.new("RGB", (90, 40), "black")
    wide.paste("white", (0, 0, 45, 40))  # its left is the top, once turned
    (turned := Image.Exif())[0x0112] = 6
    odd = {
        "red/turned.JPG": saved(wide, "JPEG", exif=turned),
        "red/grey.png": saved(Image.new("L", (50, 70), 100)),
        "red/clear.png": saved(Image.new("RGBA", (20, 20), (0, 0, 0, 0))),
        "red/deep.tif": saved(Image.fromarray(np.array([[1000, 4000]] * 2, np.uint16)), "TIFF"),
        "red/cut.jpg": picture("red", form="JPEG")[:700],
        "red/text.png": b"not an image",
    }
    dataset = read(odd | image_files() | {"red/Thumbs.db": b"x", "__MACOSX/red/._0.png": b"x"})
    upright, grey, clear, deep = dataset.inputs.pixels[:4]
    assert upright[:10].min() > 240 > 15 > upright[-10:].max()
    assert (grey == 100).all()
    assert (clear == 255).all()
    assert deep[0, 0, 0] < 70 < 240 < deep[0, -1, 0]
    found = json.loads(json.dumps(report(dataset)))
    assert [each["id"] for each in found["skipped_rows"]] == ["red/cut.jpg", "red/text.png"]
    assert found["examples"] == 64


def test_an_image_of_too_many_pixels_is_refused_undecoded(read):
    huge = saved(Image.new("1", (13_000, 13_000)))
    found = report(read(image_files() | {"red/huge.png": huge}))
    assert "limit of 160,000,000 pixels" in found["skipped_rows"][0]["reason"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("train/", "val/"),
        ("a/b/Training/", "a/b/test/"),
        ("seg_train/seg_train/", "seg_test/seg_test/"),
    ],
)
def test_of_two_split_folders_the_second_is_the_test_part(read, first, second):
    dataset = read(image_files(first) | image_files(second, 5, first=50))
    assert dataset.targets.classes == ["blue", "green", "red"]
    assert dataset.part(TEST).tolist() == list(range(60, 75))
    assert len(dataset.part(VALID)) == 7


def test_a_class_may_be_called_train(read):
    files = {name.replace("red", "train"): content for name, content in image_files("x/").items()}
    assert read(files).targets.classes == ["blue", "green", "train"]


def test_a_copy_across_given_parts_is_a_suspected_leak(read):
    found = report(read(image_files("train/") | image_files("test/", 5, first=19)))
    assert found["duplicates"] == 3
    assert any("Suspected leak" in warning for warning in found["warnings"])


def test_images_without_folders_have_no_labels(read):
    with pytest.raises(DataError, match="no labels"):
        read({f"{n}.png": picture("red", n) for n in range(12)})


def test_stored_images_come_back_whole(read, tmp_path):
    store.save(dataset := read(image_files()), tmp_path / "arrays")
    assert (store.load(tmp_path / "arrays").inputs.pixels == dataset.inputs.pixels).all()


@pytest.mark.parametrize("how", ["shift", "crop", "strong"])
def test_each_image_of_a_batch_is_augmented_its_own_way(how):
    torch.manual_seed(0)
    changed = augmented(torch.rand(1, 3, 32, 32).repeat(8, 1, 1, 1), how, flips=True)
    assert len(changed.flatten(1).unique(dim=0)) >= 7
    assert 0 <= changed.min() <= changed.max() <= 1


def test_validation_images_are_never_augmented(read):
    trainer = Trainer(dataset := read(image_files()))
    blueprint = ImageBlueprint(backbone="cells", augmentation="strong")
    (batch,) = trainer.validation.in_order(blueprint, np.inf)
    seen = (255 * batch.arguments[0]).round().permute(0, 2, 3, 1).numpy()
    assert (seen == dataset.inputs.pixels[dataset.part(VALID)]).all()


def test_frozen_layers_stay_and_a_trial_repeats(read, backbone):
    trainer = Trainer(read(image_files()))
    blueprint = ImageBlueprint(backbone=backbone, frozen=0.5, augmentation="crop", lr=0.01)
    first, again = (trainer.train(blueprint, Course(1), seed=0).weights for _ in range(2))
    torch.testing.assert_close(first, again, rtol=0, atol=0)
    start = dict(Run(trainer, blueprint, Course(1), 0).network.body.named_parameters())
    same = [torch.equal(first[f"body.{name}"], weight) for name, weight in start.items()]
    assert all(same[: len(same) // 2])
    assert not all(same)


def test_a_deadline_hurries_the_head_but_not_that_of_a_later_search(read, backbone, monkeypatch):
    monkeypatch.setattr("models_zoo.families.image.LEAST_PROBE_IMAGES", 8)
    monkeypatch.setattr("models_zoo.families.image.EVALUATION_PIXELS", {"cpu": 1})
    dataset, blueprint = read(image_files()), ImageBlueprint(backbone=backbone)

    def head(trainer, **limit):
        return Run(trainer, blueprint, Course(1), 0, **limit).network.head.weight

    hurried, calm = head(trainer := Trainer(dataset), deadline=0), head(trainer, deadline=1e12)
    assert hurried.any()
    assert not torch.equal(hurried, calm)
    assert torch.equal(calm, head(Trainer(dataset)))


def test_a_warm_up_fits_its_head_on_a_sample_and_a_finalist_on_all(read, backbone, monkeypatch):
    monkeypatch.setattr("models_zoo.families.image.LEAST_PROBE_IMAGES", 8)
    dataset, blueprint = read(image_files()), ImageBlueprint(backbone=backbone)

    def head(trainer, **sample):
        return Run(trainer, blueprint, Course(1, **sample), 0).network.head.weight

    sampled, whole = head(trainer := Trainer(dataset), examples=10), head(trainer)
    assert not torch.equal(sampled, whole)
    assert torch.equal(whole, head(Trainer(dataset)))
    assert torch.equal(sampled, head(trainer, examples=10))


def test_the_rate_decays_on_a_plateau(read):
    plateau = {"schedule": "plateau", "lr_decay": 0.5, "lr_patience": 1, "optimiser": "sgd"}
    blueprint = ImageBlueprint(backbone="cells", width=4, lr=0.1, **plateau)
    descent, rates = Run(Trainer(read(image_files())), blueprint, Course(9), 0).descent, []
    for number, score in enumerate([0.5, 0.6, 0.6, 0.6, 0.7], 1):
        descent.end_epoch(number, score)
        rates.append(float(descent.optimiser.param_groups[0]["lr"]))
    assert rates == pytest.approx([0.1, 0.1, 0.1, 0.05, 0.05])


@pytest.mark.parametrize(
    ("preset", "size"), [("paper-image-hparams", 576), ("paper-image-cells", 900)]
)
def test_the_papers_spaces_have_its_sizes(preset, size):
    assert space_for("image-classification", preset).size == size


def test_timm_knows_the_default_backbones():
    names = space_for("image", "default").to_dict()["dimensions"]["backbone"]["choice"]
    assert set(names) <= set(timm.list_pretrained())


@pytest.mark.parametrize("operation", ImageBlueprint.settings()["left_op"].options)
def test_every_cell_learns(read, operation):
    blueprint = ImageBlueprint(backbone="cells", width=8, left_op=operation, left_dropout=0.3)
    assert Trainer(read(image_files())).train(blueprint, Course(10), 0).best.score == 1


@pytest.mark.parametrize("name", ["no_such_net", "hf-hub:someone/net", "resnet18.no_such_tag"])
def test_an_unknown_backbone_fails_with_its_name(read, name):
    with pytest.raises(TrainingError, match=name):
        Trainer(read(image_files())).train(ImageBlueprint(backbone=name), Course(1), 0)


def test_a_model_predicts_for_new_images_and_its_onnx_agrees(read, backbone, tmp_path):
    dataset = read(image_files())
    model = models_zoo.load(
        delivered(dataset, {"backbone": backbone, "resolution": 64}, tmp_path, 1)
    )
    new = {
        "a.jpg": picture("blue", 99, (50, 90), "JPEG"),
        "b.png": b"",
        "c.png": picture("red", 99),
    }
    table = model.predict(write_zip(tmp_path / "new.zip", new))
    assert table["prediction"].tolist() == ["blue", "", "red"]
    assert [bool(error) for error in table["error"]] == [False, True, False]

    session = onnxruntime.InferenceSession(ZipFile(tmp_path / "model.zip").read("model.onnx"))
    for count in (1, 5):
        (found,) = session.run(None, {"images": np.array(dataset.inputs.pixels[:count])})
        expected = model.outputs(dataset.inputs, np.arange(count))[:, 0]
        np.testing.assert_allclose(found, expected, atol=1e-3)
