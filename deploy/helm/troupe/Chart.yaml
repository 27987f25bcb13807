apiVersion: v2
name: troupe
description: A batch scheduler with queue quotas, gangs and preemption, for pods written for YuniKorn
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
