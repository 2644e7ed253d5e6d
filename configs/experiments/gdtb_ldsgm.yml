# The ablations of the LDSGM paper, on GDTB with an encoder that a CPU can train.
extends: pdtb2_ldsgm.yml
config: ../quick.cfg
seeds: 3
overrides:
  components.discourse_relation.decoding: independent
  training.max_steps: 420
  training.eval_frequency: 210
tables:
  - title: LDSGM and its ablations on GDTB
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
      Conn. F1: connective_macro_f
      Conn. acc.: connective_acc
