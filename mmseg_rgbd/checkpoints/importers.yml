# How each method's authors name its weights and prepare its input. A config selects an entry of
# `importers` with its `importer` setting. importers.py describes the fields and their defaults.
#
# `keys` is a list of tables, which are applied in order. A table maps a regular expression to its
# replacement, and each rule sees the result of the rules above it. A replacement of null drops the
# weight, and `{a,b}` splits it between two names. In place of a table, the name `mit`, `factorised`
# or `dformerv2` stands for the table that our backbone of that kind uses for pretrained weights.

# The importers below refer to these values by their YAML anchors.
shared:
  # Statistics are [means, standard deviations] of values from 0 to 1. MetricDepth's 1 is 10 metres.
  imagenet: &imagenet [[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]]
  acnet_colour: &acnet_colour
    - [0.48500427, 0.41627756, 0.39818097]
    - [0.26415541, 0.27284154, 0.28311751]
  acnet_depth: &acnet_depth [[0.28424504], [0.09932837]]
  # A deviation of 1/255 leaves 8-bit values as they are.
  unscaled: &unscaled
    - [0.0, 0.0, 0.0]
    - [0.00392156862745098, 0.00392156862745098, 0.00392156862745098]

  metric: &metric [{type: MetricDepth, max_depth: 10.0}]
  hha: &hha [{type: HHADepth}, {type: AlreadyEncoded, channels: 3}]
  grey: &grey [{type: MinMaxDepth}, {type: AlreadyEncoded, channels: 1}]

  # SegFormer's all-MLP decoder, which CMX and AsymFormer use too.
  mlp_head: &mlp_head
    'linear_c1\.proj': 'project.0'
    'linear_c2\.proj': 'project.1'
    'linear_c3\.proj': 'project.2'
    'linear_c4\.proj': 'project.3'
    'linear_fuse\.0': 'merge'
    'linear_fuse\.1': 'norm'
    'linear_pred': 'conv_seg'

importers:
  acnet:
    encodings: *metric
    colour: *acnet_colour
    depth: *acnet_depth
    keys:
      - '^(conv1|bn1|layer\d)\.': 'backbone.rgb.model.\1.'
        '^(conv1|bn1|layer\d)_d': 'backbone.depth.model.\1'
        '^(layer\d)_m': 'backbone.merged.model.\1'
        '^atten_(\w+)_(\d)\.1': 'backbone.fuse.\2.\1.fc'
        '^agant(\d)\.0': 'decode_head.project.\1.conv'
        '^agant(\d)\.1': 'decode_head.project.\1.norm'
        '^deconv1': 'decode_head.stages.4'
        '^deconv2': 'decode_head.stages.3'
        '^deconv3': 'decode_head.stages.2'
        '^deconv4': 'decode_head.stages.1'
        '^final_conv': 'decode_head.stages.0'
        '(stages.*)conv1': '\1first.conv'
        '(stages.*)bn1': '\1first.norm'
        '(stages.*)conv2': '\1second.0'
        '(stages.*)bn2': '\1second.1'
        'upsample': 'shortcut'
        '^final_deconv': 'decode_head.conv_seg'
        '^out5_conv': 'decode_head.side_seg.0'
        '^out4_conv': 'decode_head.side_seg.1'
        '^out3_conv': 'decode_head.side_seg.2'
        '^out2_conv': 'decode_head.side_seg.3'

  asymformer:
    encodings: *metric
    colour: *acnet_colour
    depth: *acnet_depth
    keys:
      - '^down_sample_1\.rgb_stem\.': 'backbone.rgb.model.stem_'
        '^down_sample_(\d)\.depth_stem': 'backbone.depth.model.patch_embed\1'
        '^down_sample_(\d)\.depth_layer': 'backbone.depth.model.block\1'
        '^down_sample_(\d)\.depth_norm': 'backbone.depth.model.norm\1'
        '^down_sample_1\.rgb_': 'backbone.rgb.model.stages_0.'
        '^down_sample_2\.rgb_': 'backbone.rgb.model.stages_1.'
        '^down_sample_3\.rgb_': 'backbone.rgb.model.stages_2.'
        '^down_sample_4\.rgb_': 'backbone.rgb.model.stages_3.'
        '^down_sample_2\.SCC': 'backbone.fuse.0'
        '^down_sample_3\.SCC': 'backbone.fuse.1'
        '^down_sample_4\.SCC': 'backbone.fuse.2'
      - mit
      - '\.stem\.': '.downsample.'
        'layer\.(\d)\.dwconv': 'layer.\1.conv_dw'
        '\.layer\.': '.blocks.'
        'pwconv': 'mlp.fc'
        'fus_atten\.fc_spatial': 'select.for_pixels'
        'fus_atten\.fc_channel': 'select.for_channels'
        '(fuse\.\d)\.(conv1|conv_bn\.0)': '\1.reduce.0'  # The authors' older and newer names.
        '(fuse\.\d)\.(bn|conv_bn\.1)': '\1.reduce.1'
        'cross_atten\.bn_x1': 'embed_depth.0'
        'cross_atten\.kq1': 'embed_depth.1'
        'cross_atten\.bn_x2': 'embed_rgb.0'
        'cross_atten\.kq2': 'embed_rgb.1'
        'cross_atten\.v_conv': 'value'
        'cross_atten\.out_conv': 'output.0'
        'cross_atten\.bn_last': 'output.1'
        '^Decoder': 'decode_head'
      - *mlp_head

  sagate:
    encodings: *hha
    depth: *imagenet
    keys:
      - '^backbone\.sagates': 'backbone.fuse'
        'fsp_rgb\.filter\.fc': 'pass_depth'
        'fsp_hha\.filter\.fc': 'pass_rgb'
        'gate_rgb': 'score_rgb'
        'gate_hha': 'score_depth'
        '^backbone\.(.*)hha_': 'backbone.depth.model.\1'
        '^backbone\.(conv|bn|layer)': 'backbone.rgb.model.\1'
        '^head\.auxlayer\.block\.0': 'auxiliary_head.convs.0.conv'
        '^head\.auxlayer\.block\.1': 'auxiliary_head.convs.0.bn'
        '^head\.auxlayer\.block\.4': 'auxiliary_head.conv_seg'
        '^head': 'decode_head'
        'aspp\.map_convs\.(\d)': 'branches.\1.conv'
        'aspp\.map_bn': 'branches.{0,1,2,3}.bn'
        'aspp\.global_pooling_': 'pooled.'
        'aspp\.red_conv': 'project'
        'aspp\.pool_red_conv': 'project_pooled'
        'aspp\.red_bn': 'context.0'
        'reduce\.0': 'skip.conv'
        'reduce\.1': 'skip.bn'
        'last_conv\.0': 'refine.0.conv'
        'last_conv\.3': 'refine.1.conv'
        'last_conv\.1': 'refine.0.bn'
        'last_conv\.4': 'refine.1.bn'
        'classify': 'conv_seg'

  # CMX, and PrimKD, which trains the same model.
  cmx:
    encodings: *hha
    depth: *imagenet
    reversed_stems:
      - backbone.rgb.model.patch_embed.proj.weight
      - backbone.depth.model.patch_embed.proj.weight
    keys:
      - '^backbone\.extra_': 'backbone.depth.model.'
        '^backbone\.(patch_embed|block|norm)': 'backbone.rgb.model.\1'
      - mit
      - 'FRMs': 'correct'
        'channel_weights\.mlp': 'by_channel'
        'spatial_weights\.mlp': 'by_pixel'
        'FFMs': 'fuse'
        'cross\.(?:cross_attn\.)?(\w+)1': 'rgb.\1'
        'cross\.(?:cross_attn\.)?(\w+)2': 'depth.\1'
        'channel_proj': 'expand'
        '(rgb|depth)\.kv': '\1.key_value'
        'end_proj': 'output'
        'channel_emb\.residual': 'shortcut'
        'channel_emb\.channel_embed': 'merge'
        'channel_emb\.norm': 'norm'
      - *mlp_head
      # Only PrimKD has these layers.
      - 'decode_head\.align_loss1': 'hints.0'
        'decode_head\.align_loss2': 'hints.1'
        'decode_head\.align_loss3': 'hints.2'
        'decode_head\.align_loss4': 'hints.3'

  segformer:
    reversed_stems: [backbone.backbone.model.patch_embed.proj.weight]
    keys:
      - '^backbone\.': 'backbone.backbone.model.'
      - mit
      - *mlp_head

  shapeconv:
    encodings: *hha
    colour: *unscaled
    depth: *unscaled
    keys:
      - 'D_diag': null  # This is a constant identity matrix.
        'Shape': 'shape'
        'Base': 'base'
        '^0\.0': 'backbone.backbone.model'
        '^0\.1\.convs\.4\.1': 'decode_head.pooled'
        '^0\.1\.convs': 'decode_head.branches'
        '^0\.1\.project\.conv': 'decode_head.{project,project_pooled}'
        '^0\.1\.project\.bn': 'decode_head.context.0'
        '^1\.neck\.0\.lateral_block': 'decode_head.skip'
        '^2\.block\.0\.block': 'decode_head.refine'
        '^2\.block\.1\.conv': 'decode_head.conv_seg'

  # ESANet, and SGACNet, which is built on it.
  esanet: &esanet
    encodings: *metric
    depth: [[0.28419494], [0.14172594]]
    keys:
      - '^encoder_(\w+)': 'backbone.\1.model'
        '^se_layer(\d)\.se_': 'backbone.fuse.\1.'
        'fc\.0': 'fc1'
        'fc\.2': 'fc2'
        'depth\.weight': 'depth.shares'
        'transform\.0': 'gate.0.conv'
        'transform\.1': 'gate.0.norm'
        'transform\.3': 'gate.1'
        '^skip_layer1\.0': 'decode_head.project.0'
        '^skip_layer2\.0': 'decode_head.project.1'
        '^skip_layer3\.0': 'decode_head.project.2'
        '^context_module\.features\.(\d)(\.1)?': 'decode_head.pooled.\1'
        '^context_module\.final_conv': 'decode_head.context'
        '^decoder\.decoder_module_1\.conv3x3': 'decode_head.stages.2.0'
        '^decoder\.decoder_module_1\.decoder_blocks\.0': 'decode_head.stages.2.1'
        '^decoder\.decoder_module_1\.decoder_blocks\.1': 'decode_head.stages.2.2'
        '^decoder\.decoder_module_1\.decoder_blocks\.2': 'decode_head.stages.2.3'
        '^decoder\.decoder_module_1\.upsample\.conv': 'decode_head.upsample.2'
        '^decoder\.decoder_module_1\.side_output': 'decode_head.side_seg.0'
        '^decoder\.decoder_module_2\.conv3x3': 'decode_head.stages.1.0'
        '^decoder\.decoder_module_2\.decoder_blocks\.0': 'decode_head.stages.1.1'
        '^decoder\.decoder_module_2\.decoder_blocks\.1': 'decode_head.stages.1.2'
        '^decoder\.decoder_module_2\.decoder_blocks\.2': 'decode_head.stages.1.3'
        '^decoder\.decoder_module_2\.upsample\.conv': 'decode_head.upsample.1'
        '^decoder\.decoder_module_2\.side_output': 'decode_head.side_seg.1'
        '^decoder\.decoder_module_3\.conv3x3': 'decode_head.stages.0.0'
        '^decoder\.decoder_module_3\.decoder_blocks\.0': 'decode_head.stages.0.1'
        '^decoder\.decoder_module_3\.decoder_blocks\.1': 'decode_head.stages.0.2'
        '^decoder\.decoder_module_3\.decoder_blocks\.2': 'decode_head.stages.0.3'
        '^decoder\.decoder_module_3\.upsample\.conv': 'decode_head.upsample.0'
        '^decoder\.decoder_module_3\.side_output': 'decode_head.side_seg.2'
        '^decoder\.conv_out': 'decode_head.conv_seg.0'
        '^decoder\.upsample(\d)\.conv': 'decode_head.conv_seg.\1'
      # SGACNet's decoder block.
      - 'bn_relu_1\.bn': 'narrow.0'
        'bn_relu_1\.acti': 'narrow.1'
        'conv1x1_init\.conv': 'narrow.2'
        'conv1x1_init\.bn_prelu\.bn': 'narrow.3'
        'conv1x1_init\.bn_prelu\.acti': 'narrow.4'
        '\.dconv3x1\.': '.branches.0.0.'
        '\.dconv1x3\.': '.branches.0.1.'
        '\.ca11\.': '.branches.0.2.'
        '\.dconv1x3_l\.': '.branches.0.3.'
        '\.dconv3x1_l\.': '.branches.0.4.'
        '\.ddconv3x1\.': '.branches.1.0.'
        '\.ddconv1x3\.': '.branches.1.1.'
        '\.ca22\.': '.branches.1.2.'
        '\.ddconv1x3_r\.': '.branches.1.3.'
        '\.ddconv3x1_r\.': '.branches.1.4.'
        '(branches\.\d\.[0134])\.conv': '\1.0'
        'bn_prelu\.bn': '1'
        'bn_prelu\.acti': '2'
        'bn_relu_2\.bn': 'widen.0'
        'bn_relu_2\.acti': 'widen.1'
        'conv1x1\.conv': 'widen.2'
      - factorised
      - '\.bn\.': '.norm.'

  esanet_sun:
    <<: *esanet
    # The authors give these in the units of SUN RGB-D's files, 8000 per metre.
    depth: [[0.23781437], [0.12351145]]

  dformerv2:
    encodings: *grey
    reversed_stems: [backbone.entries.0.0.weight]
    keys: [dformerv2]

  dformerv2_sun:
    encodings: *grey
    keys: [dformerv2]
