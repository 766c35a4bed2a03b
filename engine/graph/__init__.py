"""Graph algorithms: centrality, communities, trees and layout."""
