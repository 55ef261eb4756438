"""What we call: transcript readers, language models, webhooks, schedulers, agent discovery."""
