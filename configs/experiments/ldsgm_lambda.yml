# Figure 3 of the LDSGM paper: the weight of mutual learning. For any corpus with its three levels.
config: ../ldsgm.cfg
seeds: 5
variants:
  Lambda 0.0:
    components.discourse_relation.model.head.mutual_learning: 0.0
  Lambda 0.5:
    components.discourse_relation.model.head.mutual_learning: 0.5
  Lambda 1.0:
    components.discourse_relation.model.head.mutual_learning: 1.0
  Lambda 1.5:
    components.discourse_relation.model.head.mutual_learning: 1.5
  Lambda 2.0:
    components.discourse_relation.model.head.mutual_learning: 2.0
  Lambda 2.5:
    components.discourse_relation.model.head.mutual_learning: 2.5
tables:
  - title: The effect of lambda
    columns:
      Class F1: class_macro_f
      Class acc.: class_acc
      Type F1: type_macro_f
      Type acc.: type_acc
      Conn. F1: connective_macro_f
      Conn. acc.: connective_acc
