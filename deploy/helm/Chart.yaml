apiVersion: v2
name: rdma-exporter
description: Prometheus exporter for RDMA hosts and InfiniBand fabrics
type: application
version: 0.1.0
appVersion: 0.1.0
keywords: [rdma, infiniband, roce, prometheus]
