# For the default schedule of backups, and certificates that last a year.
groups:
  - name: kubestrap
    rules:
      - alert: KubestrapBackupIsOld
        expr: time() - (kubestrap_etcd_backup_timestamp_seconds > 0) > 13 * 3600
        for: 15m
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has missed two backups of etcd. See journalctl -u kubestrap-etcd-backup there."

      - alert: KubestrapBackupIsMissing
        expr: kubestrap_etcd_backup_timestamp_seconds == 0
        for: 13h
        labels: { severity: warning }
        annotations:
          summary: "{{ $labels.instance }} has never backed up etcd. See journalctl -u kubestrap-etcd-backup there."

      - alert: KubestrapCertificateIsDue
        expr: min by (instance, renewed_by) (kubestrap_certificate_expiry_timestamp_seconds{renewed_by=~"up|rotation"}) - time() < 90 * 86400
        for: 1h
        labels: { severity: warning }
        annotations:
          summary: "A certificate on {{ $labels.instance }} ends within 90 days. Run pulumi up or, for a CA, rotate it."

      - alert: KubestrapCertificateEndsSoon
        expr: min by (instance, renewed_by) (kubestrap_certificate_expiry_timestamp_seconds) - time() < 21 * 86400
        for: 15m
        labels: { severity: critical }
        annotations:
          summary: "A certificate on {{ $labels.instance }} ends within 21 days. Run pulumi up or, for a CA, rotate it."
