# The programs that Covey runs on. The launcher installs them into COVEY_TOOLS.
channels:
  - conda-forge
dependencies:
  - nodejs=24
  - postgresql=18
  - pgvector
  - valkey-server
