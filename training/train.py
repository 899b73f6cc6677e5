"""Trains a recipe on a labelled folder or a pack. Run the same command again to resume."""

from functools import partial

import torch
import torch.nn.functional as F
from torch import Tensor

from . import dataset
from .layers import channels_first
from .model_file import save_trained, weights_for
from .recipe import Training
from .run import Run, parse_arguments
from .sampler import IGNORED, Sampler

# A network that learns from crops sees whole fields at every so many steps.
WHOLE_FIELD_STEPS = 5
# Samples that show fewer pixels of a structure than this all weigh about the same.
SMALL_AREA = 100


def segmentation_loss(scores: Tensor, classes: Tensor, training: Training) -> Tensor:
    """Cross-entropy plus soft Dice over the batch, at the labels' size."""
    scores = channels_first(scores).float().contiguous()
    if scores.shape[2:] != classes.shape[1:]:
        scores = F.interpolate(scores, classes.shape[1:], mode="bilinear")
    log_p = scores.flatten(2).log_softmax(1)
    counted, truth = (classes != IGNORED).flatten(1).float(), classes.flatten(1).clamp(min=0)
    log_right = log_p.gather(1, truth[:, None])[:, 0]
    # Each is a sum over a sample's pixels, for each class.
    found = (log_p.exp() @ counted[..., None])[..., 0]
    areas = torch.zeros_like(found).scatter_add(1, truth, counted)
    right = torch.zeros_like(found).scatter_add(1, truth, log_right.exp() * counted)
    weights = (1 + areas / SMALL_AREA) ** -training.balance
    overlap, total = (weights * right).sum(0), (weights * (found + areas)).sum(0)
    # Rewarding an empty prediction of an absent structure teaches the network never to predict
    # the rare ones, such as the esophagus.
    present = areas.any(0)[1:]
    shortfall = (1 - 2 * overlap / (total + 1))[1:] * present
    dice = shortfall.sum() / present.sum().clamp(min=1)
    entropy = -(log_right * counted).mean()
    return 2 * entropy.lerp(dice, training.dice_share)


def next_loss(run: Run, sampler: Sampler) -> Tensor:
    count, size = run.training.batch, sampler.field
    if crop := run.training.crop:
        # Batch norms keep to the statistics of crops, as they will in the engine.
        whole = run.step % WHOLE_FIELD_STEPS == WHOLE_FIELD_STEPS - 1 and run.step > 200
        run.network.train(not whole)
        as_many_pixels = max(1, round(count * (crop / size) ** 2))
        count, size = (as_many_pixels, size) if whole else (count, crop)
    batch = sampler.batch(run.step, count, size)
    with run.autocast():
        scores = run.network(batch.images, *([batch.corners] if batch.corners else []))
    return segmentation_loss(scores, batch.classes, run.training)


def main() -> None:
    args = parse_arguments(__doc__, "folder with imagesTr and labelsTr, or a pack")
    recipe, cases = dataset.load(args.recipe, args.data)
    torch.manual_seed(args.seed)
    run = Run(recipe.network(), recipe.training, args, "slices", partial(weights_for, recipe))
    sampler = Sampler(cases, recipe, args.seed, run.device)
    complete = run.train(lambda: next_loss(run, sampler), {"structures": recipe.structures})
    if complete and args.export:
        save_trained(args.export, args.recipe, args.checkpoint)


if __name__ == "__main__":
    main()
