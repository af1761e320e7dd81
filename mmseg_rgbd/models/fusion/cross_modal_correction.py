"""SPGNet's Cross-Modal Correction Module (doi 10.3390/jimaging12080394, section 3.2)."""

import torch
import torch.nn.functional as F
from mmseg.registry import MODELS
from torch import Tensor, nn

from ...layers.attention import PooledCrossAttention
from ...layers.conv import ConvBNReLU
from ...layers.sobel import sobel_magnitude


class StructurePrior(nn.Module):
    """Computes CCM's structure prior P from the two modalities (equations 8 to 11).

    A small CNN reads each modality's Sobel edges (E_r, E_d), their consistency (C_s) and the
    features' discrepancy (D_s). Like both inputs P is (B, C, H, W), and it lies in [0, 1].

    Args:
        channels: Width of both inputs and of the prior, the paper's C.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(channels // 2, 16)
        self.align_rgb = nn.Conv2d(channels, channels, 1, bias=False)
        self.align_depth = nn.Conv2d(channels, channels, 1, bias=False)
        self.generator = nn.Sequential(
            ConvBNReLU(4, hidden, 3),
            ConvBNReLU(hidden, hidden, 3),
            nn.Conv2d(hidden, channels, 1, bias=False),
            nn.BatchNorm2d(channels),
        )

    def forward(self, rgb: Tensor, depth: Tensor) -> Tensor:
        rgb_edges, depth_edges = sobel_magnitude(rgb), sobel_magnitude(depth)
        consistency = 1 - (rgb_edges - depth_edges).abs() / (rgb_edges + depth_edges + 1e-6)
        discrepancy = (self.align_rgb(rgb) - self.align_depth(depth)).abs().mean(1, keepdim=True)
        cues = torch.cat([rgb_edges, depth_edges, consistency, discrepancy], 1)
        return self.generator(cues.to(rgb.dtype, memory_format=torch.channels_last)).sigmoid()


class Gate(nn.Module):
    """Computes CCM's gate G, the fraction of the source that passes (equations 15 and 22).

    It takes the target and the modulated source, and returns (B, C, H, W) values in [0, 1].

    Args:
        channels: Width of both inputs and of the gate, the paper's C.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = max(channels // 2, 32)
        self.mix = ConvBNReLU(3 * channels, hidden, 3)
        self.output = nn.Conv2d(hidden, channels, 1)

    def forward(self, target: Tensor, source: Tensor) -> Tensor:
        # The paper convolves [t, s, t - s]. Since A*t + B*s + C*(t - s) = (A + C)*t + (B - C)*s,
        # convolving [t, s] gives the same result from the same weights with a third less work.
        for_target, for_source, for_difference = self.mix.conv.weight.chunk(3, dim=1)
        weight = torch.cat([for_target + for_difference, for_source - for_difference], 1)
        mixed = F.conv2d(torch.cat([target, source], 1), weight, self.mix.conv.bias, padding=1)
        return self.output(self.mix.relu(self.mix.norm(mixed))).sigmoid()


class Correction(nn.Module):
    """Computes the residual γ·ΔF that CCM adds to one modality (equations 13 to 19 and 26).

    The source modality is scaled by 1 + α·P and gated, and the target then attends to it. The
    learnt scalars α and γ start at 0. Equations 20 to 25 are the same with the modalities swapped.

    Args:
        channels: Width of the target and the source, the paper's C.
        num_heads: Number of attention heads, the paper's N_i.
        pool_ratio: Stride at which the keys and values are pooled, the paper's r_i (equation 17).
    """

    def __init__(self, channels: int, *, num_heads: int, pool_ratio: int) -> None:
        super().__init__()
        self.project_target = ConvBNReLU(channels, channels)
        self.project_source = ConvBNReLU(channels, channels)
        self.gate = Gate(channels)
        self.attention = PooledCrossAttention(
            channels,
            num_heads=num_heads,
            head_dim=max(channels // (2 * num_heads), 16),
            pool_ratio=pool_ratio,
        )
        self.alpha = nn.Parameter(torch.zeros(()))
        self.gamma = nn.Parameter(torch.zeros(()))

    def forward(self, target: Tensor, source: Tensor, prior: Tensor) -> Tensor:
        target = self.project_target(target)
        source = self.project_source(source) * (1 + self.alpha * prior)  # Equation 14.
        return self.gamma * self.attention(target, source * self.gate(target, source))


@MODELS.register_module()
class CCM(nn.Module):
    """SPGNet's Cross-Modal Correction Module (CCM) corrects each modality with the other.

    A correct block: it takes two (B, C, H, W) maps and returns two (equations 7 to 26). A structure
    prior P, made from the edges and the discrepancy of the two maps, modulates the source modality
    (equation 14). A gate filters the source (equation 16), the target attends to it (equation 18),
    and the result is added to the target with a learnt factor γ (equation 26). This happens in both
    directions. As γ starts at 0, a new CCM is the identity.

    Args:
        channels: Width of both inputs and both outputs, the paper's C_i.
        num_heads: Number of attention heads, the paper's N_i (equation 19). Each has max(C_i // (2
            N_i), 16) channels. Table 1 gives 1, 2, 4 and 4 for the four scales.
        pool_ratio: Stride at which the keys and values are average-pooled, the paper's r_i
            (equations 17 and 24). Table 1 gives 8, 4, 4 and 2.
    """

    def __init__(self, channels: int, *, num_heads: int = 1, pool_ratio: int = 1) -> None:
        super().__init__()
        self.prior = StructurePrior(channels)
        self.norm_rgb = nn.BatchNorm2d(channels)
        self.norm_depth = nn.BatchNorm2d(channels)
        self.to_rgb = Correction(channels, num_heads=num_heads, pool_ratio=pool_ratio)
        self.to_depth = Correction(channels, num_heads=num_heads, pool_ratio=pool_ratio)

    def forward(self, rgb: Tensor, depth: Tensor) -> tuple[Tensor, Tensor]:
        prior = self.prior(rgb, depth)
        normal_rgb, normal_depth = self.norm_rgb(rgb), self.norm_depth(depth)  # Equation 12.
        return (
            rgb + self.to_rgb(normal_rgb, normal_depth, prior),
            depth + self.to_depth(normal_depth, normal_rgb, prior),
        )

    def explained_maps(self) -> dict[str, nn.Module]:
        """Return, by title, the layers whose outputs the `explain` command draws."""
        gates = {"Gate into RGB": self.to_rgb.gate, "Gate into depth": self.to_depth.gate}
        return {"Prior": self.prior, **gates}

    def logged_scalars(self) -> dict[str, float]:
        """Return α and γ of both directions, which FusionScalarsHook writes to the log."""
        alphas = {"alpha_rgb": self.to_rgb.alpha, "alpha_depth": self.to_depth.alpha}
        gammas = {"gamma_rgb": self.to_rgb.gamma, "gamma_depth": self.to_depth.gamma}
        return {name: value.item() for name, value in (alphas | gammas).items()}
