"""Trains the promptable model. Run the same command again to resume."""

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from ..run import Run, parse_arguments
from .export import save_trained
from .interaction import Interaction
from .network import PromptUnet
from .recipe import Recipe
from .targets import Target, invent, load_targets

RATING_WEIGHT = 0.3
# Cross-entropy is relative to the target's size, down to this share of the cube.
LEAST_SHARE = 0.01


def prompt_loss(
    scores: Tensor, ratings: Tensor, truth: Tensor, beyond: Tensor
) -> tuple[Tensor, Tensor]:
    """The loss, and each sample's Dice with its whole target."""
    scores, truth = scores.flatten(1), truth.flatten(1)
    p, size = scores.sigmoid(), truth.sum(1)
    soft_dice = (2 * (p * truth).sum(1) + 1) / (p.square().sum(1) + truth.square().sum(1) + 1)
    entropy = F.binary_cross_entropy_with_logits(scores, truth, reduction="none").mean(1)
    entropy = entropy / (truth.mean(1).clamp(min=LEAST_SHARE)).sqrt()
    chosen = (scores > 0).float()
    dice = (2 * (chosen * truth).sum(1) + 0.1) / (chosen.sum(1) + size + beyond + 0.1)
    rating = F.binary_cross_entropy_with_logits(ratings, dice)
    return (1 - soft_dice + entropy).mean() + RATING_WEIGHT * rating, dice


class Users:
    """One interaction for each sample of a batch. A new one takes the place of one that ends."""

    def __init__(
        self, recipe: Recipe, targets: list[list[list[Target]]], run: Run, seed: int
    ) -> None:
        self.recipe, self.targets, self.run = recipe, targets, run
        self.rng = np.random.default_rng([seed, run.step])
        self.interactions = [self.begin() for _ in range(run.training.batch)]

    def begin(self) -> Interaction:
        shares = np.array([kind.share for kind in self.recipe.kinds])
        number = self.rng.choice(len(shares), p=shares / shares.sum())
        in_scan = self.targets[number][self.rng.integers(len(self.targets[number]))]
        # Else most of the lesions shown would be specks.
        weights = np.cbrt([target.cubic_mm for target in in_scan])
        target = in_scan[self.rng.choice(len(weights), p=weights / weights.sum())]
        invented = bool(self.rng.random() < self.recipe.kinds[number].invented)
        target = invent(self.rng, target) if invented else target
        return Interaction(self.rng, target, invented, self.recipe.config.size)

    def next_loss(self) -> Tensor:
        samples, device = [each.sample() for each in self.interactions], self.run.device
        inputs = torch.stack([sample.input for sample in samples]).permute(0, 4, 1, 2, 3)
        with self.run.autocast():
            scores, ratings = self.run.network(inputs.to(device))
        truth = torch.stack([sample.truth for sample in samples]).to(device)
        beyond = torch.tensor([sample.beyond for sample in samples], device=device)
        loss, dice = prompt_loss(scores, ratings, truth, beyond)
        answers = zip(
            self.interactions, scores.detach().sigmoid().cpu(), dice.tolist(), strict=True
        )
        self.interactions = [each if each.advance(p, d) else self.begin() for each, p, d in answers]
        return loss


def main() -> None:
    args = parse_arguments(__doc__, "folder that holds the recipe's data sets")
    recipe = Recipe.load(args.recipe)
    torch.manual_seed(args.seed)
    run = Run(PromptUnet(recipe.config), recipe.training, args, "cubes")
    users = Users(recipe, load_targets(args.data, recipe.kinds), run, args.seed)
    if run.train(users.next_loss, {}) and args.export:
        save_trained(args.export, recipe, args.checkpoint)


if __name__ == "__main__":
    main()
