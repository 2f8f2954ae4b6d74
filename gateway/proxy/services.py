"""What all requests share."""

from dataclasses import dataclass, field

from gateway.config import Config
from gateway.policy import Policy
from gateway.proxy.threads import Threads
from gateway.telemetry.metrics import Metrics


@dataclass
class Services:
    config: Config
    policy: Policy
    metrics: Metrics = field(default_factory=Metrics)
    threads: Threads = field(default_factory=Threads)
    warned: set[tuple[str, str, str]] = field(default_factory=set)
    """Revision, rule and field of each warning about a field that has been logged."""

    def __post_init__(self) -> None:
        self.metrics.set_policy(self.policy)
