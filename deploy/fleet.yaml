# An Agones fleet, in which each game server is one world. Set the image to where you pushed yours.
apiVersion: agones.dev/v1
kind: Fleet
metadata:
  name: loam
spec:
  replicas: 2
  template:
    spec:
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
              args: ["--agones", "$(AGONES_SDK_HTTP_PORT)", "--drain-seconds", "60"]
              resources:
                requests: {cpu: "1", memory: 256Mi}
                limits: {memory: 1Gi}
              securityContext:
                runAsNonRoot: true
                readOnlyRootFilesystem: true
                allowPrivilegeEscalation: false
