backbone = dict(
    channels=[
        4,
        8,
        8,
        8,
    ],
    name='resnet10t',
    out_indices=[
        1,
        2,
    ],
    pretrained=False,
    stem_type='deep',
    stem_width=4,
    zero_init_last=False)
custom_imports = dict(imports=[
    'mmseg_rgbd',
])
default_hooks = dict(
    checkpoint=dict(interval=14, max_keep_ckpts=2, type='SafeCheckpointHook'),
    fusion_scalars=dict(type='FusionScalarsHook'),
    logger=dict(interval=20, type='LoggerHook'),
    visualization=dict(interval=50, type='RGBDVisualizationHook'))
default_scope = 'mmseg'
env_cfg = dict(
    dist_cfg=dict(backend='nccl'), mp_cfg=dict(opencv_num_threads=0))
launcher = 'none'
model = dict(
    backbone=dict(
        depth=dict(
            channels=[
                4,
                8,
                8,
                8,
            ],
            name='resnet10t',
            out_indices=[
                1,
                2,
            ],
            pretrained=False,
            stem_type='deep',
            stem_width=4,
            type='TimmPyramid',
            zero_init_last=False),
        rgb=dict(
            channels=[
                4,
                8,
                8,
                8,
            ],
            name='resnet10t',
            out_indices=[
                1,
                2,
            ],
            pretrained=False,
            stem_type='deep',
            stem_width=4,
            type='TimmPyramid',
            zero_init_last=False),
        type='ParallelEncoder'),
    data_preprocessor=dict(
        depth_mean=[
            0.48,
        ],
        depth_std=[
            0.28,
        ],
        mean=[
            123.675,
            116.28,
            103.53,
        ],
        size=(
            72,
            96,
        ),
        std=[
            58.395,
            57.12,
            57.375,
        ],
        type='RGBDDataPreProcessor'),
    decode_head=dict(
        channels=12,
        dropout_ratio=0.0,
        in_channels=[
            4,
            8,
        ],
        loss_decode=dict(type='ValidPixelCrossEntropy'),
        num_classes=7,
        type='SPGNetHead'),
    neck=dict(
        correct=dict(num_heads=[
            1,
            1,
        ], pool_ratio=[
            4,
            2,
        ], type='CCM'),
        depth_channels=[
            4,
            8,
        ],
        fuse=dict(type=[
            'WeightedSum',
            'DEF',
        ]),
        rgb_channels=[
            4,
            8,
        ],
        type='FusionNeck'),
    test_cfg=dict(mode='whole'),
    train_cfg=dict(),
    type='EncoderDecoder')
optim_wrapper = dict(
    optimizer=dict(fused=True, lr=0.03, type='AdamW', weight_decay=0.01),
    type='OptimWrapper')
param_scheduler = dict(
    by_epoch=False, power=0.9, type='WarmupPolyLR', warmup_share=0.05)
randomness = dict(seed=0)
resume = False
rooms = dict(data_root='work_dirs/demo/rooms', type='RoomsDataset')
runner_type = 'RGBDRunner'
sync_bn = 'torch'
test_cfg = dict(type='TestLoop')
test_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='rooms',
        pipeline=[
            dict(type='LoadRGBD'),
            dict(encoding=dict(type='MinMaxDepth'), type='EncodeDepth'),
            dict(keep_ratio=True, scale=(
                96,
                72,
            ), type='Resize'),
            dict(type='LoadLabel'),
            dict(type='PackRGBDInputs'),
        ],
        split='test',
        type='RoomsDataset'),
    num_workers=0,
    sampler=dict(shuffle=False, type='DefaultSampler'))
test_evaluator = dict(absent_classes='zero', type='ConfusionMetric')
train_cfg = dict(max_epochs=16, type='EpochBasedTrainLoop', val_interval=16)
train_dataloader = dict(
    batch_size=2,
    dataset=dict(
        data_root='rooms',
        pipeline=[
            dict(type='LoadRGBD'),
            dict(encoding=dict(type='MinMaxDepth'), type='EncodeDepth'),
            dict(type='LoadLabel'),
            dict(factors=[
                1.0,
                1.125,
                1.25,
            ], type='RandomScale'),
            dict(prob=0.5, type='RandomFlip'),
            dict(crop_size=(
                72,
                96,
            ), type='RandomCrop'),
            dict(type='PackRGBDInputs'),
        ],
        split='train',
        type='RoomsDataset'),
    drop_last=True,
    num_workers=0,
    sampler=dict(shuffle=True, type='DefaultSampler'))
tta_model = dict(type='SegTTAModel')
tta_pipeline = [
    dict(type='LoadRGBD'),
    dict(encoding=dict(type='MinMaxDepth'), type='EncodeDepth'),
    dict(keep_ratio=True, scale=(
        96,
        72,
    ), type='Resize'),
    dict(
        transforms=[
            [
                dict(scale_factor=0.5, type='Resize'),
                dict(scale_factor=0.75, type='Resize'),
                dict(scale_factor=1.0, type='Resize'),
                dict(scale_factor=1.25, type='Resize'),
                dict(scale_factor=1.5, type='Resize'),
            ],
            [
                dict(prob=0.0, type='RandomFlip'),
                dict(prob=1.0, type='RandomFlip'),
            ],
            [
                dict(type='LoadLabel'),
            ],
            [
                dict(type='PackRGBDInputs'),
            ],
        ],
        type='TestTimeAug'),
]
val_cfg = dict(type='ValLoop')
val_dataloader = dict(
    batch_size=1,
    dataset=dict(
        data_root='rooms',
        pipeline=[
            dict(type='LoadRGBD'),
            dict(encoding=dict(type='MinMaxDepth'), type='EncodeDepth'),
            dict(keep_ratio=True, scale=(
                96,
                72,
            ), type='Resize'),
            dict(type='LoadLabel'),
            dict(type='PackRGBDInputs'),
        ],
        split='test',
        type='RoomsDataset'),
    num_workers=0,
    sampler=dict(shuffle=False, type='DefaultSampler'))
val_evaluator = dict(absent_classes='zero', type='ConfusionMetric')
visualizer = dict(
    type='Visualizer', vis_backends=[
        dict(type='LocalVisBackend'),
    ])
widths = [
    4,
    8,
]
work_dir = 'runs/narrow/seed_0'
