# Cantürk et al.'s own sizes and settings, for a GPU. See docs/graphs.md.
name: graph-transfer-full
title: Transfer between graph problems, at the paper's settings
seed: 0

experiments:
  layers:
    <<: &rb {instances: rb, train: 4000, test: 1000, repeats: 3}
    targets: [mis, mvc, max-clique]
    solvers:
      - <<: &mis
          <<: &rb-network
            <<: &network
              name: gnn
              channels: 64
              depth: 16
              shared: true
              dropout: 0.3
              rate: 0.001
              warmup: 50
              validation: 1000
            batch: 32
          tasks: [mis]
          rate: 0.0005
          epochs: 200
          patience: 50
        layer: &layers [gcon, gcn, gin, gatv2]
        for: mis
      - {<<: &mvc {<<: *mis, tasks: [mvc], epochs: 300, patience: 200}, layer: *layers, for: mvc}
      - {<<: &clique {<<: *rb-network, epochs: 700, patience: 300}, layer: *layers, for: max-clique}
      - greedy
      - local-search

  complements:
    <<: *rb
    targets: [mis, mvc]
    solvers:
      - {<<: *mis, label: scratch, for: mis}
      - {<<: *mvc, label: scratch, for: mvc}
      - &from-mvc {<<: *mis, label: "fine-tuned, inverted", start: *mvc, heads: invert, for: mis}
      - &from-mis {<<: *mvc, label: "fine-tuned, inverted", start: *mis, heads: invert, for: mvc}
      - {<<: *from-mvc, label: frozen, freeze: backbone, heads: [reset, invert]}
      - {<<: *from-mis, label: frozen, freeze: backbone, heads: [reset, invert]}
    baseline: scratch

  cliques:
    <<: *rb
    targets: [max-clique]
    solvers:
      - {<<: *clique, label: scratch}
      - {<<: *clique, label: "scratch, both inputs", inputs: &both [statistics, complement]}
      - {<<: *clique, label: random, epochs: 0}
      - &tuned {<<: *rb-network, label: fine-tuned, start: *mis, epochs: 400}
      - {<<: *tuned, label: frozen, freeze: backbone}
      - {<<: *tuned, label: "frozen, both inputs", freeze: backbone, start: {<<: *mis, inputs: *both}}
      - {<<: *tuned, label: on the complement, view: complement, freeze: stack, reset_inputs: true}
    baseline: scratch

  pretraining:
    <<: &ba {instances: &small barabasi-albert, train: 4000, test: 1000, repeats: 3}
    targets: &six [max-cut, max-clique, mds, mis, mvc, &coloring {name: coloring, colors: 10}]
    solvers:
      - <<: &brief {<<: *network, activation: leaky-relu, batch: 256, epochs: 20}
        label: scratch, in warm-up
      - {<<: *brief, label: scratch, warmup: 2}
      - <<: *brief
        label: from three tasks
        start: &three {<<: &long {<<: *brief, epochs: 200}, tasks: [mds, mis, *coloring]}
      - {<<: *brief, label: from the other five, start: {<<: *long, tasks: *six, leave_out: true}}
      - &full {<<: *long, label: full, activation: gelu, inputs: [statistics, eccentricity], for: [max-clique, mis, mvc]}
      - {<<: *full, for: mds, residual: normalised}
      - {<<: *full, for: coloring, residual: added, activation: relu, channels: 32}
      - {<<: *full, for: max-cut, channels: 32, clip: null}
      - greedy
      - local-search
    baseline: scratch

  frozen:
    <<: *ba
    targets: *six
    reservoirs:
      - {<<: *long, label: from max-cut, tasks: [max-cut]}
      - {<<: *long, label: from max-clique, tasks: [max-clique]}
      - {<<: *long, label: from mds, tasks: [mds]}
      - {<<: *long, label: from mis, tasks: [mis]}
      - {<<: *long, label: from mvc, tasks: [mvc]}
      - {<<: *long, label: from coloring, tasks: [*coloring]}
      - {<<: *three, label: from three tasks}
    controls: [{<<: *long, label: random backbone, epochs: 0}, {name: node-statistics, label: no network}]
    readouts: [{name: energy, epochs: 20}]
    decoders: [ranking]

  together:
    <<: *ba
    targets: [mds]
    solvers:
      - {<<: *long, label: without max-cut, tasks: [max-clique, mds, mis, mvc, *coloring]}
      - {<<: *long, label: without max-clique, tasks: [max-cut, mds, mis, mvc, *coloring]}
      - {<<: *long, label: without mis, tasks: [max-cut, max-clique, mds, mvc, *coloring]}
      - {<<: *long, label: without mvc, tasks: [max-cut, max-clique, mds, mis, *coloring]}
      - {<<: *long, label: without coloring, tasks: [max-cut, max-clique, mds, mis, mvc]}

  reduction:
    <<: *ba
    targets: [mis, mvc, max-clique]
    solvers:
      - &reduced {<<: *brief, label: scratch, view: dominating-set, inputs: [spectrum], batch: 8}
      - &from-mds
        <<: *reduced
        label: fine-tuned
        start: {<<: *brief, tasks: [mds], epochs: 100, inputs: [spectrum]}
        heads: keep
      - {<<: *from-mds, label: frozen, freeze: backbone}
      - {<<: *from-mds, label: zero-shot, epochs: 0}
    baseline: scratch

  to-large:
    <<: *ba
    instances: &large {name: barabasi-albert, nodes: [800, 1200]}
    targets: *six
    solvers:
      - {<<: *brief, label: scratch, batch: 128, warmup: 2}
      - {<<: *brief, label: from BA-large, batch: 128, start: {<<: *three, batch: 128}}
      - {<<: *brief, label: from BA-small, batch: 128, start: {<<: *three, instances: *small}}
    baseline: scratch

  to-small:
    <<: *ba
    targets: *six
    solvers:
      - {<<: *brief, label: scratch, warmup: 2}
      - {<<: *brief, label: from BA-large, start: {<<: *three, batch: 128, instances: *large}}
    baseline: scratch

  dimacs:
    <<: *rb
    test:
      - {path: C125.9.clq, optimum: 34, url: &dimacs "the Second DIMACS Challenge's clique benchmarks"}
      - {path: C250.9.clq, optimum: 44, url: *dimacs}
      - {path: C1000.9.clq, optimum: 68, url: *dimacs}
      - {path: C2000.5.clq, optimum: 16, url: *dimacs}
      - {path: C2000.9.clq, optimum: 80, url: *dimacs}
      - {path: C4000.5.clq, optimum: 18, url: *dimacs}
    targets: [max-clique]
    solvers:
      - {<<: *rb-network, label: pretrained, view: complement, start: *mis, heads: keep, epochs: 0}
      - {<<: *rb-network, label: random, view: complement, epochs: 0}
      - local-search

views:
  - &scores {kind: scores, experiment: layers, title: "Table 2: Layers on RB-small", metric: objective, reference: reference_value}
  - {<<: *scores, experiment: complements, title: "Table 3: Between independent set and vertex cover"}
  - &versus {kind: versus, experiment: complements, title: "Verdicts on Table 3: Against training from scratch", metric: gap}
  - {<<: *scores, experiment: cliques, title: "Table 4: From independent set to clique"}
  - {<<: *versus, experiment: cliques, title: "Verdicts on Table 4: Against training from scratch"}
  - {kind: transfer, experiment: frozen, title: Transfer matrix, metric: gap, controls: [random backbone, no network]}
  - {<<: *scores, experiment: pretraining, title: "Tables 5 and 7: Fine-tuning for 20 epochs on BA-small"}
  - {<<: *versus, experiment: pretraining, title: "Verdicts on Tables 5 and 7: Against training from scratch"}
  - {<<: *scores, experiment: together, title: "Table 6: Dominating sets from networks trained on five tasks"}
  - {<<: *scores, experiment: reduction, title: "Table 10: Through the reduction to dominating set"}
  - {<<: *scores, experiment: to-large, title: "Table 12a: Fine-tuning on BA-large"}
  - {<<: *scores, experiment: to-small, title: "Table 12b: Fine-tuning on BA-small"}
  - {<<: *scores, experiment: dimacs, title: "Table 15: Cliques in DIMACS graphs, zero-shot", columns: test}
