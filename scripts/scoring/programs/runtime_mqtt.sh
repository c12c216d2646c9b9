# A sensor, a broker and a shell subscriber, at 25 Hz. Faulty: each message takes 150 ms.
mode=$1 port=$2
printf 'listener %s 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n' "$port" > broker.conf
PATH=$PATH:/usr/sbin mosquitto -c broker.conf &
until mosquitto_pub -h 127.0.0.1 -p "$port" -t hello -n; do sleep 0.05; done
mosquitto_sub -h 127.0.0.1 -p "$port" -t alarms > /dev/null &
mosquitto_sub -h 127.0.0.1 -p "$port" -t readings | {
    printf handler > /proc/self/comm
    while read -r sent _; do
        if [ "$mode" = faulty ]; then sleep 0.15; fi
        echo "reading $(( ${EPOCHREALTIME/[.,]/} / 1000 - sent ))"
    done
} &
perl -MTime::HiRes=sleep,time -e '$0 = "sensor"; $| = 1;
    while (1) { sleep 0.04; printf "%d %s\n", time * 1000, "x" x 3000 }' |
    mosquitto_pub -h 127.0.0.1 -p "$port" --nodelay -t readings -l
