# An Agones fleet, in which each game server is one world. Set the image to where you pushed yours.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: loam
spec:
  template:
    spec:
      counters:
        players: {count: 0, capacity: 1000}
      ports:
        - name: game
          portPolicy: Dynamic
          protocol: TCP
          containerPort: 7777
      health:
        initialDelaySeconds: 15
        periodSeconds: 5
        failureThreshold: 3
      template:
        spec:
          # Longer than the drain.
          terminationGracePeriodSeconds: 70
          containers:
            - name: loam-server
              image: loam-server:latest
              # The metrics' port is not one of the game's, so only the cluster can reach it.
              args: ["--agones", "$(AGONES_SDK_HTTP_PORT)", "--drain-seconds", "60", "--metrics-bind", "0.0.0.0:9090"]
              resources:
                requests: {cpu: "1", memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
---
apiVersion: autoscaling.agones.dev/v1
kind: FleetAutoscaler
metadata:
  name: loam
spec:
  fleetName: loam
  policy:
    type: Buffer
    buffer: {bufferSize: 2, minReplicas: 2, maxReplicas: 20}
