# Three Qdrant nodes on one machine. docs/operations.md says how to use them.
name: pictolex

x-node: &node
  image: qdrant/qdrant:v1.19.0
  restart: unless-stopped
  environment:
    QDRANT__CLUSTER__ENABLED: "true"
    QDRANT__SERVICE__API_KEY: ${QDRANT_API_KEY:?Set QDRANT_API_KEY to a long random string}
    QDRANT__TELEMETRY_DISABLED: "true"

services:
  qdrant1:
    <<: *node
    command: ./qdrant --uri http://qdrant1:6335
    ports: ["127.0.0.1:6333:6333"]
    volumes: ["qdrant1:/qdrant/storage"]
  qdrant2:
    <<: *node
    command: ./qdrant --bootstrap http://qdrant1:6335 --uri http://qdrant2:6335
    depends_on: [qdrant1]
    volumes: ["qdrant2:/qdrant/storage"]
  qdrant3:
    <<: *node
    command: ./qdrant --bootstrap http://qdrant1:6335 --uri http://qdrant3:6335
    depends_on: [qdrant1]
    volumes: ["qdrant3:/qdrant/storage"]

volumes:
  qdrant1:
  qdrant2:
  qdrant3:
