# Cantürk et al.'s transfer between graph problems, at a size for two cores. See docs/graphs.md.
name: graph-transfer
title: Transfer between graph problems
seed: 0

experiments:
  layers:
    title: Networks trained from scratch on RB-small
    instances: rb
    train: 500
    test: 300
    targets: [mis, mvc, max-clique]
    reservoirs: [&random {name: gnn, label: random backbone, epochs: 0}]
    readouts: [energy]
    decoders: [ranking]
    solvers:
      - &gcon {name: gnn, label: GCON, epochs: 20, for: [mis, mvc]}
      - {<<: *gcon, label: GCN, layer: gcn}
      - {<<: *gcon, label: GIN, layer: gin}
      - {<<: *gcon, label: GATv2, layer: gatv2}
      # For cliques, a lower energy soon stops giving larger ones, so validation picks the epoch.
      - &gcon-clique {<<: *gcon, for: max-clique, epochs: 12, batch: 32, rate: 0.01, validation: 100}
      - {<<: *gcon-clique, label: GCN, layer: gcn}
      - {<<: *gcon-clique, label: GIN, layer: gin}
      - {<<: *gcon-clique, label: GATv2, layer: gatv2}
      - &untrained {name: gnn, label: untrained, epochs: 0}
      - greedy
      - local-search
    baseline: random backbone

  decoders:
    title: Other decoders on RB-small
    instances: rb
    train: 500
    test: 300
    targets: [mis, mvc, max-clique]
    reservoirs: [*random]
    readouts: [energy]
    decoders: [&sampling {name: pruning, samples: 1000, noise: 1.5}]
    solvers:
      - *gcon
      - *gcon-clique
      - {<<: *gcon, label: "GCON, pruning", decoder: pruning}
      - {<<: *gcon-clique, label: "GCON, pruning", decoder: pruning}
      - {<<: *gcon, label: "GCON, 1,000 samples", decoder: *sampling}
      - {<<: *gcon-clique, label: "GCON, 1,000 samples", decoder: *sampling}
      - {<<: *gcon, label: "GCON, annealed", temperature: 0.3, for: mis}
      - greedy
      - {name: local-search, effort: [0.02, 1]}

  complements:
    title: Between independent set and vertex cover on RB-small
    instances: rb
    train: 500
    test: 300
    targets: [mis, mvc]
    reservoirs:
      - {name: gnn, label: "frozen, reset", tasks: [mvc], epochs: 20, for: mis}
      - {name: gnn, label: "frozen, reset", tasks: [mis], epochs: 20, for: mvc}
    readouts: [energy]
    decoders: [ranking]
    solvers:
      - {<<: *gcon, label: "scratch, 20 epochs"}
      - &brief {name: gnn, label: "scratch, 4 epochs", epochs: 4}
      - &from-mvc
        <<: *brief
        label: fine-tuned, inverted
        start: {tasks: [mvc], epochs: 20}
        heads: invert
        for: mis
      - &from-mis {<<: *from-mvc, start: &mis {tasks: [mis], epochs: 20}, for: mvc}
      - {<<: *from-mvc, label: "frozen, inverted", freeze: backbone}
      - {<<: *from-mis, label: "frozen, inverted", freeze: backbone}
    baseline: scratch, 4 epochs

  cliques:
    title: From independent set to clique on RB-small
    instances: rb
    train: 500
    test: 300
    targets: [max-clique]
    reservoirs: [*random, {<<: *mis, name: gnn, label: frozen}]
    readouts: [energy]
    decoders: [ranking]
    solvers:
      - {<<: *gcon-clique, label: "scratch, 12 epochs"}
      - *untrained
      - &brief-clique {<<: *gcon-clique, label: "scratch, 4 epochs", epochs: 4}
      - {<<: *brief-clique, label: "scratch, with the complement's inputs", inputs: [statistics, complement]}
      - &tuned {<<: *brief-clique, label: fine-tuned, start: *mis}
      - {<<: *tuned, label: "on the complement, zero-shot", view: complement, heads: keep, epochs: 0}
      - {<<: *tuned, label: "on the complement, frozen stack", view: complement, freeze: stack, reset_inputs: true}
    baseline: scratch, 4 epochs

  frozen:
    title: Frozen backbones with new heads on BA-small
    instances: barabasi-albert
    train: 500
    test: 200
    targets: &six [max-cut, max-clique, mds, mis, mvc, &coloring {name: coloring, colors: 10}]
    reservoirs:
      - &single {name: gnn, label: from max-cut, tasks: [max-cut], epochs: 15}
      - {<<: *single, label: from max-clique, tasks: [max-clique]}
      - {<<: *single, label: from mds, tasks: [mds]}
      - {<<: *single, label: from mis, tasks: [mis]}
      - {<<: *single, label: from mvc, tasks: [mvc]}
      - {<<: *single, label: from coloring, tasks: [*coloring]}
      - {<<: *single, label: from three tasks, tasks: &three-tasks [mds, mis, *coloring]}
    controls: [*random, {name: node-statistics, label: no network}]
    readouts: [energy]
    decoders: [ranking]
    solvers: [&full {name: gnn, label: "scratch, 15 epochs", epochs: 15}, greedy, local-search]
    baseline: random backbone

  untrained-rb:
    title: Against an untrained network on RB-small
    instances: rb
    train: 500
    test: 300
    targets: [mis, mvc, max-clique]
    solvers: [*untrained, *gcon, *gcon-clique]
    baseline: untrained

  untrained-ba:
    title: Against an untrained network on BA-small
    instances: barabasi-albert
    train: 500
    test: 200
    targets: *six
    solvers: [*untrained, {<<: *full, label: GCON}]
    baseline: untrained

  pretraining:
    title: Fine-tuning for 3 epochs on BA-small
    instances: barabasi-albert
    train: 500
    test: 200
    targets: *six
    solvers:
      - &scratch {name: gnn, label: scratch, epochs: 3}
      # The paper's 20 epochs end two fifths of the way through the warm-up.
      - {<<: *scratch, label: "scratch, in warm-up", warmup: 7.5}
      - &from-three
        <<: *scratch
        label: from three tasks
        start: {tasks: *three-tasks, epochs: 15, instances: barabasi-albert, train: 500}
      - {<<: *scratch, label: from the other five, start: {tasks: *six, leave_out: true, epochs: 10}}
      - *full
      - {<<: *full, label: "scratch, 15 epochs, pruning", decoder: pruning}
      - greedy
      - local-search
    baseline: scratch

  together:
    title: Dominating sets from networks trained on five tasks
    instances: barabasi-albert
    train: 500
    test: 200
    targets: [mds]
    solvers:
      - &five {name: gnn, label: without max-cut, epochs: 10, tasks: [max-clique, mds, mis, mvc, *coloring]}
      - {<<: *five, label: without max-clique, tasks: [max-cut, mds, mis, mvc, *coloring]}
      - {<<: *five, label: without mis, tasks: [max-cut, max-clique, mds, mvc, *coloring]}
      - {<<: *five, label: without mvc, tasks: [max-cut, max-clique, mds, mis, *coloring]}
      - {<<: *five, label: without coloring, tasks: [max-cut, max-clique, mds, mis, mvc]}
      - *full

  reduction:
    title: Through the reduction to dominating set on BA-small
    instances: barabasi-albert
    train: 100
    test: 200
    targets: [mis, mvc]
    solvers:
      - &reduced {name: gnn, label: scratch, view: dominating-set, epochs: 3}
      - &from-mds {<<: *reduced, label: fine-tuned, start: {tasks: [mds], epochs: 15, train: 500}, heads: keep}
      - {<<: *from-mds, label: frozen, freeze: backbone}
      - {<<: *from-mds, label: zero-shot, epochs: 0}
      - {<<: *scratch, label: "scratch, not reduced"}
    baseline: scratch

  extrapolation:
    title: From BA-small to BA-large
    instances: {name: barabasi-albert, nodes: [800, 1200]}
    train: 100
    test: 30
    targets: *six
    solvers: [*scratch, {<<: *from-three, label: from three tasks on BA-small}, greedy]
    baseline: scratch

  dimacs:
    title: Cliques in DIMACS graphs, zero-shot from RB-small
    instances: rb
    train: 500
    test:
      - {path: C125.9.clq, url: &dimacs "the Second DIMACS Challenge's clique benchmarks"}
      - {path: C250.9.clq, url: *dimacs}
      - {path: p_hat300-1.clq, url: *dimacs}
      - {path: hamming6-4.clq, url: *dimacs}
    targets: [max-clique]
    solvers:
      - {name: gnn, label: pretrained, view: complement, start: *mis, heads: keep, epochs: 0}
      - {name: gnn, label: untrained, view: complement, epochs: 0, train: 32}
      - greedy
      - local-search

views:
  - &scores
    kind: scores
    experiment: layers
    title: "Table 2: Layers on RB-small"
    caption: >-
      Mean sizes on the same test graphs. More is better, except for mvc. The paper's own test
      graphs have optima of 20.07, 206.95 and 19.07.
    metric: objective
    reference: reference_value
    source: published, from a larger training budget
    published:
      GCON: {mis: 18.12, mvc: 211.69, max-clique: 16.92}
      GCN: {mis: 17.67, mvc: 221.56, max-clique: 15.33}
      GIN: {mis: 17.50, mvc: 221.63, max-clique: 15.28}
      GATv2: {mis: 17.58, mvc: 220.76, max-clique: 15.56}
  - &versus
    kind: versus
    experiment: layers
    title: "Training on RB-small: Does it beat a random backbone with a trained head?"
    metric: gap
  - {<<: *versus, experiment: untrained-rb, title: "Untrained on RB-small: Does training beat random weights?"}
  - {<<: *versus, experiment: untrained-ba, title: "Untrained on BA-small: Does training beat random weights?"}
  - {<<: *scores, experiment: decoders, title: "Decoders: On RB-small", published: {},
     caption: "The random backbone also gets 1,000 samples."}
  - {kind: pareto, experiment: decoders, title: "Costs: Gap against time on RB-small", metric: gap,
     where: {target: mis}, labels: {solver.effort: effort}}

  - <<: *scores
    experiment: complements
    title: "Table 3: Between independent set and vertex cover"
    caption: Each network is pretrained on the other column's problem.
    published:
      scratch: {mis: 18.12, mvc: 211.69}
      frozen, reset: {mis: 17.68, mvc: 212.46}
      frozen, inverted: {mis: 17.69, mvc: 212.39}
      fine-tuned, inverted: {mis: 18.00, mvc: 211.56}
  - {<<: *versus, experiment: complements, title: "Verdicts on Table 3: Against 4 epochs from scratch"}

  - <<: *scores
    experiment: cliques
    title: "Table 4: From independent set to clique"
    caption: Mean sizes of cliques in RB-small.
    published:
      scratch: {max-clique: 16.92}
      scratch, with the complement's inputs: {max-clique: 16.63}
      untrained: {max-clique: 10.71}
      frozen: {max-clique: 16.12}
      fine-tuned: {max-clique: 16.55}
  - {<<: *versus, experiment: cliques, title: "Verdicts on Table 4: Against 4 epochs from scratch"}

  - kind: transfer
    experiment: frozen
    title: "Transfer matrix: Frozen backbones with new heads on BA-small"
    metric: gap
    controls: [random backbone, no network]
    caption: Every row but the last three is a linear head on frozen features, with the paper's decoder.
  - <<: *versus
    experiment: frozen
    title: "Training on BA-small: Does it beat a random backbone with a trained head?"
    where: {method: "scratch, 15 epochs"}

  - <<: *scores
    experiment: pretraining
    title: "Table 5: Leaving one task out"
    caption: &on-ba >-
      On BA-small, after 3 epochs unless stated. More is better for max-cut, max-clique and mis.
      Colouring counts the edges that clash among 10 colours.
    where: {method: [scratch, from the other five]}
    published:
      scratch: {max-cut: 716.81, max-clique: 4.31, mds: 35.57, mis: 111.33, mvc: 141.30, coloring: 61.92}
      from the other five: {max-cut: 722.40, max-clique: 4.32, mds: 36.15, mis: 111.56, mvc: 140.04, coloring: 24.19}
  - <<: *scores
    experiment: together
    title: "Table 6: Dominating sets from networks trained on five tasks"
    caption: Mean sizes on BA-small, without fine-tuning. Less is better.
    published:
      without max-cut: {mds: 33.36}
      without max-clique: {mds: 41.34}
      without mis: {mds: 41.40}
      without mvc: {mds: 34.68}
      without coloring: {mds: 45.29}
  - <<: *scores
    experiment: pretraining
    title: "Table 7: Pretraining on mds, mis and coloring"
    caption: *on-ba
    where:
      method: [scratch, "scratch, in warm-up", from three tasks, "scratch, 15 epochs",
               "scratch, 15 epochs, pruning", greedy, local-search]
    published:
      scratch, 20 epochs: {max-cut: 716.90, max-clique: 4.31, mds: 33.93, mis: 111.33, mvc: 141.43, coloring: 49.04}
      from three tasks: {max-cut: 722.77, max-clique: 4.32, mds: 29.65, mis: 111.94, mvc: 139.70, coloring: 17.29}
      full training: {max-cut: 726.58, max-clique: 4.43, mds: 29.56, mis: 112.23, mvc: 139.40, coloring: 3.52}
  - <<: *versus
    experiment: pretraining
    title: "Verdicts on Tables 5 and 7: Did pretraining beat training from scratch?"
    caption: Against 3 epochs from scratch, on a learning-rate schedule that fits them.
    where: {method: [from three tasks, from the other five, "scratch, in warm-up"]}
  - {kind: costs, experiment: pretraining, title: "Times: On BA-small, with pretraining included",
     direct: local-search, where: {target: mis}}

  - <<: *scores
    experiment: reduction
    title: "Table 10: Through the reduction to dominating set"
    caption: On BA-small, from a network trained for mds.
    published:
      scratch: {mis: 80.99, mvc: 165.21}
      zero-shot: {mis: 102.78, mvc: 148.21}
      frozen: {mis: 106.25, mvc: 144.59}
      fine-tuned: {mis: 106.45, mvc: 142.79}
  - {<<: *versus, experiment: reduction, title: "Verdicts on Table 10: Against the reduction from scratch"}

  - <<: *scores
    experiment: extrapolation
    title: "Table 12: From BA-small to BA-large"
    caption: After 3 epochs on 100 large graphs.
    published:
      scratch: {max-cut: 2926.4, max-clique: 4.32, mds: 129.6, mis: 452.6, mvc: 554.5}
      from three tasks on BA-small: {max-cut: 2936.0, max-clique: 4.30, mds: 111.9, mis: 453.9, mvc: 550.9}
  - {<<: *versus, experiment: extrapolation, title: "Verdicts on Table 12: Against training from scratch"}

  - <<: *scores
    experiment: dimacs
    title: "Table 15: Cliques in DIMACS graphs, zero-shot"
    caption: The RB-small network for mis, applied to each graph's complement.
    columns: test
    published:
      pretrained: {C125.9.clq: 32, C250.9.clq: 36}
      untrained: {C125.9.clq: 25, C250.9.clq: 28}
