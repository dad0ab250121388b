"""Small networks with random weights. They need the ``deep`` extra."""

from coterie.parts.descriptors.checkpoints import Checkpoint


def tiny(folder, seed=0, kind="Dinov2"):
    import torch
    import transformers

    torch.manual_seed(seed)
    config = getattr(transformers, f"{kind}Config")(
        hidden_size=24, num_hidden_layers=1, num_attention_heads=2, patch_size=14, image_size=56
    )
    getattr(transformers, f"{kind}Model")(config).save_pretrained(folder)
    return Checkpoint(str(folder))
