# PIHOT as its authors' code has it, without the bugs. Their batch is this on four GPUs.
base: pihot
trainer: {accumulate_grad_batches: 6}
recipe:
  network: {variant: authors}
  loss: softmax
  background_weight: 0.02
