"""The problems on cities. Each is a reservoir and a target under one name."""

from dpbench import Component
from dpbench_tsp.problems import k_tour, matching, routing, tour_length, tours

PROBLEMS: list[type[Component]] = [
    *(tours.ShortestPaths, tour_length.ShortestTour),
    *(tours.LongestPaths, tour_length.LongestTour),
    *(matching.Matchings, matching.MatchingGoal),
    *(tours.BottleneckTable, tours.BottleneckGoal),
    *(tours.LatencyTable, tours.LatencyGoal),
    *(k_tour.KTourTable, k_tour.KTourGoal),
    *(routing.MinMaxTable, routing.MinMaxGoal),
    *(routing.CapacitatedTable, routing.CapacitatedGoal),
]
