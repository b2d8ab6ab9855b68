"""The context and the verdicts of a route function."""

from shunt.policy import Ask, Deny, Route, RouteCommand, RouteContext, RouteOutcome

__all__ = ["Ask", "DenyResult", "RouteCommand", "RouteContext", "RouteOutcome", "RouteResult"]

RouteResult = Route
DenyResult = Deny
