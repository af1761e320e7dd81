"""SPGNet's equations as the paper writes them, on our modules' weights but not their code."""

import math

import torch
import torch.nn.functional as F

SOBEL = torch.tensor([[-1.0, 0, 1], [-2, 0, 2], [-1, 0, 1]])


def conv(layer, x, kernel, groups=1):
    assert layer.weight.shape[2:] == (kernel, kernel)
    return F.conv2d(x, layer.weight, layer.bias, padding=kernel // 2, groups=groups)


def bn(layer, x):
    known = (None, None) if layer.training else (layer.running_mean, layer.running_var)
    return F.batch_norm(x, *known, layer.weight, layer.bias, layer.training)


def cbr(block, x, kernel, groups=1):
    return bn(block.norm, conv(block.conv, x, kernel, groups)).relu_()


def fusion_block(block, first, second):
    return cbr(block[2], cbr(block[1], cbr(block[0], torch.cat([first, second], 1), 1), 3), 1)


def up(x, size):
    return F.interpolate(x, size=size, mode="bilinear", align_corners=False)


def sobel(features):
    mean = features.mean(1, keepdim=True)
    x, y = (F.conv2d(mean, kernel[None, None].to(mean), padding=1) for kernel in (SOBEL, SOBEL.T))
    return (x**2 + y**2 + 1e-6).sqrt()


def attention(block, target, source, heads, head_dim, ratio):
    pooled = F.avg_pool2d(source, ratio)  # 17
    q, k, v = conv(block.query, target, 1), conv(block.key, pooled, 1), conv(block.value, pooled, 1)
    assert q.shape[1] == heads * head_dim
    outputs = []
    for q_i, k_i, v_i in zip(*(x.flatten(2).split(head_dim, 1) for x in (q, k, v)), strict=True):
        shares = torch.softmax(q_i.transpose(1, 2) @ k_i / math.sqrt(head_dim), -1)
        outputs.append(v_i @ shares.transpose(1, 2))
    return conv(block.output, torch.cat(outputs, 1).reshape(q.shape), 1)


def prior(block, f_r, f_d):
    e_r, e_d = sobel(f_r), sobel(f_d)  # 8
    c_s = 1 - (e_r - e_d).abs() / (e_r + e_d + 1e-6)  # 9
    a_r, a_d = conv(block.align_rgb, f_r, 1), conv(block.align_depth, f_d, 1)
    d_s = (a_r - a_d).abs().sum(1, keepdim=True) / f_r.shape[1]  # 10
    first, second, projection, norm = block.generator
    hidden = cbr(second, cbr(first, torch.cat([e_r, e_d, c_s, d_s], 1), 3), 3)
    return torch.sigmoid(bn(norm, conv(projection, hidden, 1)))  # 11


def ccm(block, f_r, f_d, heads, ratio):
    p = prior(block.prior, f_r, f_d)
    n_r, n_d = bn(block.norm_rgb, f_r), bn(block.norm_depth, f_d)  # 12
    head_dim = max(f_r.shape[1] // (2 * heads), 16)

    def delta(branch, target, source):
        t, s = cbr(branch.project_target, target, 1), cbr(branch.project_source, source, 1)  # 13
        s = s * (1 + branch.alpha * p)  # 14
        hidden = cbr(branch.gate.mix, torch.cat([t, s, t - s], 1), 3)
        g = torch.sigmoid(conv(branch.gate.output, hidden, 1))  # 15
        return attention(branch.attention, t, s * g, heads, head_dim, ratio)  # 16 to 19

    return (  # 26
        f_r + block.to_rgb.gamma * delta(block.to_rgb, n_r, n_d),
        f_d + block.to_depth.gamma * delta(block.to_depth, n_d, n_r),
    )


def enhance(block, f):
    p = cbr(block.project, f, 1)
    d3, d5 = (
        cbr(part.pointwise, cbr(part.depthwise, p, kernel, groups=f.shape[1]), 1)
        for part, kernel in ((block.small, 3), (block.large, 5))
    )
    return fusion_block(block.merge, d3, d5) + f  # 27


def def_(block, f_r, f_d, heads, ratio):
    m = cbr(block.project_shared, fusion_block(block.share, f_r, f_d), 3)  # 29, 30
    r = cbr(block.rgb.project, enhance(block.rgb.enhance, f_r), 3)  # 28, 30
    d = cbr(block.depth.project, enhance(block.depth.enhance, f_d), 3)
    r_ca = attention(block.rgb.attention, r, m, heads, 16, ratio) + r  # 31
    d_ca = attention(block.depth.attention, d, m, heads, 16, ratio) + d  # 32
    return fusion_block(block.final, r_ca + f_r, d_ca + f_d)  # 33, 34


def decoder(head, fused):
    stacked = torch.cat([fused[0], *(up(f, fused[0].shape[2:]) for f in fused[1:])], 1)  # 35
    return conv(head.conv_seg, cbr(head.refine, cbr(head.reduce, stacked, 1), 3), 1)  # 36


def pyramid(model, rgb, depth):
    """Equations 1 to 4, with Table 1's heads and ratios, on timm's own backbones."""
    neck, fused, encoder = model.neck, [], model.backbone
    stages = zip(encoder.rgb.model(rgb), encoder.depth.model(depth.repeat(1, 3, 1, 1)), strict=True)
    for i, (f_r, f_d) in enumerate(stages):
        heads = (1, 2, 4, 4)[i]
        pair = ccm(neck.correct[i], f_r, cbr(neck.project_depth[i], f_d, 1), heads, (8, 4, 4, 2)[i])
        fused.append(def_(neck.fuse[i], *pair, heads, (8, 4, 2, 1)[i]))
    return fused


def spgnet(model, rgb, depth):
    return up(decoder(model.decode_head, pyramid(model, rgb, depth)), rgb.shape[2:])  # 5, 6
