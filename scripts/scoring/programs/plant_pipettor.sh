#!/bin/bash
# Healthy: a pipetting robot follows a recipe whose steps take different times.
recipe() {
    while true; do
        for step in "tip 0.2" "aspirate 0.3" "dispense 0.1" "dispense 0.1" "mix 0.7" "wash 1.2"; do
            echo "$step ${EPOCHREALTIME/[.,]/}"
            sleep "${step#* }"
        done
    done
}

item=0
recipe | while read -r step _ sent; do
    echo "$step" >> run-sheet.txt
    echo "$((item++)) $(((${EPOCHREALTIME/[.,]/} - sent) / 1000))"
done
