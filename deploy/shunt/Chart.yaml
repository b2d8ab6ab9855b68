apiVersion: v2
name: shunt
description: Virtual terminals for AI agents, as servers that share PostgreSQL
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
