# SPDX-License-Identifier: GPL-3.0-or-later
"""Turns gradients into the directions that weights move in.

Neighbouring pixels are nearly equal and share a large mean, so the loss is steep along a few
directions of each layer and flat along those that hold the detail. This is Muon in coordinates that
even that out: the eigenvectors of each side's gradient covariance, scaled by its eigenvalues.
"""

import torch
from torch import Tensor

MEMORY = 0.99
POWER = 0.2
DAMPING = 1e-4
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)


def _unit(matrices: Tensor) -> Tensor:
    norms: Tensor = torch.linalg.matrix_norm(matrices, keepdim=True)
    return matrices / (norms + 1e-20)


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Brings every singular value of each matrix near 1."""
    if matrices.shape[1] > matrices.shape[2]:
        return orthogonalise(matrices.mT, dtype).mT
    x = _unit(matrices).to(dtype)
    a, b, c = NEWTON_SCHULZ
    for _ in range(5):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x.float()


def _orthonormal(columns: Tensor) -> Tensor:
    """QR by two shifted Cholesky factorisations, which a GPU does for a whole stack at once."""
    eye = torch.eye(columns.shape[1], device=columns.device, dtype=columns.dtype)
    # The noise gives a direction to the columns of channels that have had no gradient.
    columns = columns / (columns.norm(dim=1, keepdim=True) + 1e-300)
    columns = columns + 1e-7 * torch.randn_like(columns)
    for shift in (1e-11, 1e-14):
        factor = torch.linalg.cholesky_ex(columns.mT @ columns + shift * eye, upper=True)[0]
        columns = torch.linalg.solve_triangular(factor, columns, upper=True, left=False)
    return columns


class Side:
    """How the gradients of a stack of matrices spread over their outputs, or over their inputs."""

    def __init__(self, count: int, size: int, device: torch.device) -> None:
        self.axes = torch.eye(size, device=device).repeat(count, 1, 1)
        self.covariance = 1e-16 * self.axes
        self.variance = torch.zeros(count, size, 1, device=device)  # along each axis

    def observe(self, gradients: Tensor, squares: Tensor) -> Tensor:
        """Takes this side as rows, also squared along the axes, and returns each axis's scale."""
        self.covariance.baddbmm_(gradients, gradients.mT, beta=MEMORY, alpha=1 - MEMORY)
        self.variance.lerp_(squares.mean(2, keepdim=True), 1 - MEMORY)
        mean = self.variance.mean(1, keepdim=True).clamp(min=1e-30)
        return (self.variance / mean + DAMPING).pow(-POWER)

    def turn(self) -> None:
        """One power iteration moves the axes towards the eigenvectors."""
        stretched = self.covariance.double() @ self.axes.double()
        order = (stretched * self.axes).sum(1, keepdim=True).argsort(2, descending=True)
        self.variance.copy_(self.variance.take_along_dim(order.mT, 1))
        self.axes.copy_(_orthonormal(stretched.take_along_dim(order, 2)))


class Whitener:
    """For a stack of matrices of one shape."""

    def __init__(self, shape: tuple[int, int, int], device: torch.device) -> None:
        count, rows, columns = shape
        self.outputs, self.inputs = Side(count, rows, device), Side(count, columns, device)

    def direction(self, gradients: Tensor, momentum: Tensor, dtype: torch.dtype) -> Tensor:
        """Matrices with the norm of orthogonal ones."""
        left, right = self.outputs.axes, self.inputs.axes
        squares = (left.mT @ gradients @ right).square()
        scale = self.outputs.observe(gradients, squares)
        scale = scale * self.inputs.observe(gradients.mT, squares.mT).mT
        turned = _unit(orthogonalise(left.mT @ momentum @ right * scale, dtype) * scale)
        return left @ turned @ right.mT * float(min(gradients.shape[1:]) ** 0.5)
